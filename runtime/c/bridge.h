// Conversions and adapters between the types of the C API and those of the C++ runtime.
#pragma once

#include <ingot/ingot.h>
#include <ingot/plan_store.h>

#include <new>

#include "base/linkage.h"

namespace ingot::c {

template <typename Object, typename Storage, typename... Arguments>
Object* construct(Storage* storage, Arguments&&... arguments) {
  static_assert(sizeof(Object) <= sizeof(Storage) && alignof(Object) <= alignof(Storage));
  return new (storage) Object(std::forward<Arguments>(arguments)...);
}

template <typename Object, typename Storage>
auto& as(Storage* storage) {
  return *std::launder(
      reinterpret_cast<std::conditional_t<std::is_const_v<Storage>, const Object, Object>*>(
          storage));
}

inline std::span<const std::byte> bytes(const void* data, std::size_t size) {
  return {static_cast<const std::byte*>(data), size};
}
inline std::span<std::byte> bytes(void* data, std::size_t size) {
  return {static_cast<std::byte*>(data), size};
}

inline const void* to_c(std::span<const std::byte> bytes, std::size_t* size) {
  if (size != nullptr) *size = bytes.size();
  return bytes.empty() ? nullptr : bytes.data();
}

// Returns `text` as a C string. `text` must be a string literal or a FlatBuffers string, because
// those are null-terminated.
inline const char* to_c(std::string_view text) { return text.empty() ? "" : text.data(); }

inline ingot_status to_c(Status status) {
  return {static_cast<std::uint32_t>(status.code), status.step, status.value};
}

// Converts a number from C to an 8-bit enumeration. Large numbers saturate at 255, so that an
// invalid number cannot wrap around to a valid enumerator.
template <typename Enum>
Enum from_c(std::size_t number) {
  return static_cast<Enum>(number < UINT8_MAX ? number : UINT8_MAX);
}

inline Status from_c(ingot_status status) {
  return {from_c<Code>(status.code), status.step, status.value};
}

inline KernelTable from_c(ingot_kernel_table table) {
  return {reinterpret_cast<const Kernel* const*>(table.entries), table.count};
}

RunnerOptions from_c(const ingot_runner_options* options);

class Sink final : public TextSink {
 public:
  explicit Sink(const ingot_sink* sink) : sink_(sink) {}

  TextSink* or_null() { return sink_ != nullptr ? this : nullptr; }
  void write(std::string_view text) override {
    sink_->write(sink_->context, text.data(), text.size());
  }

 private:
  const ingot_sink* sink_;
};

class ExtraTests {
 public:
  ExtraTests(const ingot_extra_test* tests, std::size_t count);
  ExtraTests(const ExtraTests&) = delete;
  ExtraTests& operator=(const ExtraTests&) = delete;

  std::span<ExtraTest* const> all() const { return std::span(pointers_).first(count_); }

 private:
  struct One final : ExtraTest {
    Status run() override;
    void write_title(TextSink& sink) const override;

    // Null if the caller passed more than INGOT_MOST_EXTRA_TESTS tests. This entry then fails.
    const ingot_extra_test* test = nullptr;
  };

  std::array<One, INGOT_MOST_EXTRA_TESTS + 1> tests_;
  std::array<ExtraTest*, INGOT_MOST_EXTRA_TESTS + 1> pointers_{};
  std::size_t count_;
};

}  // namespace ingot::c
