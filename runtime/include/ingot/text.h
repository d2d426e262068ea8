// Text without a heap or printf.
#pragma once

#include <ingot/plan.h>
#include <ingot/status.h>

#include <concepts>
#include <cstdint>
#include <span>
#include <string_view>

namespace ingot {

// Where text goes: a UART, a log, a buffer.
class TextSink {
 public:
  virtual void write(std::string_view text) = 0;

 protected:
  ~TextSink() = default;
};

// Collects text in the caller's characters, and drops what does not fit.
class TextBuffer final : public TextSink {
 public:
  explicit TextBuffer(std::span<char> storage) : storage_(storage) {}

  void write(std::string_view text) override;
  std::string_view view() const { return {storage_.data(), size_}; }

 private:
  std::span<char> storage_;
  std::size_t size_ = 0;
};

// A name from a model. It is written in quotes, with a question mark for any character that could
// end a line, start a TAP directive or command a terminal.
struct Quoted {
  std::string_view text;
};

TextSink& operator<<(TextSink& sink, std::string_view text);
TextSink& operator<<(TextSink& sink, Quoted name);
void write_integer(TextSink& sink, std::int64_t value);

template <std::integral T>
TextSink& operator<<(TextSink& sink, T value) {
  write_integer(sink, static_cast<std::int64_t>(value));
  return sink;
}

// Writes a status in full, with no line end; given the plan, it also names the step:
//
//   step 3 'lookup' (gather_i64): index out of range (the index is 1000)
void describe(TextSink& sink, Status status, const Plan* plan = nullptr);

}  // namespace ingot
