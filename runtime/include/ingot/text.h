// Text output for reports and error messages, which needs neither a heap nor printf.
#pragma once

#include <ingot/plan.h>
#include <ingot/status.h>

#include <concepts>
#include <cstdint>
#include <span>
#include <string_view>

namespace ingot {

// A destination for text, such as a UART, a log or a buffer.
class TextSink {
 public:
  virtual void write(std::string_view text) = 0;

 protected:
  ~TextSink() = default;
};

// Collects text in a character array that the caller provides. Text that does not fit is dropped.
class TextBuffer final : public TextSink {
 public:
  explicit TextBuffer(std::span<char> storage) : storage_(storage) {}

  void write(std::string_view text) override;
  std::string_view view() const { return {storage_.data(), size_}; }

 private:
  std::span<char> storage_;
  std::size_t size_ = 0;
};

// Wraps an untrusted name from a model so that `<<` prints it safely. The name is put in quotes.
// Any character that could end a line, start a TAP directive or control a terminal is replaced by a
// question mark.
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

// Writes a description of `status`, without a newline. If `plan` is given, the description includes
// the names of the failing step and its kernel:
//
//   step 3 'lookup' (gather_i64): index out of range (the index is 1000)
void describe(TextSink& sink, Status status, const Plan* plan = nullptr);

}  // namespace ingot
