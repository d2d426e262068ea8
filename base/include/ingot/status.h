// How every fallible call on the device reports its outcome.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>

namespace ingot {

// Codes cross the wire between a monitor and its host, so the list only grows. A comment gives the
// meaning of `Status::value` where it has one.
enum class Code : std::uint8_t {
  kOk,
  kNotAPlan,
  kPlanMisaligned,
  kPlanTruncated,  // The bytes that the plan has when whole.
  kPlanTooNew,     // The plan's format version.
  kPlanDamaged,
  kPlanMalformed,
  kKernelMissing,
  kBadParameters,
  kBadOperand,
  kTooMuchWork,    // The plan's work.
  kArenaTooSmall,  // The bytes needed.
  kStateTooSmall,  // The bytes needed.
  kMemoryMisaligned,
  kMemoryOverlaps,
  kIsaUnavailable,
  kNoSuchInput,  // The number of inputs.
  kWrongInputType,
  kWrongInputSize,   // The elements that the input has.
  kIndexOutOfRange,  // The index.
  kDivisionByZero,
  kNoSelfTest,
  kStepDiverged,
  kOutputDiverged,  // The output's position.
  kGuardOverwritten,
  kStackExhausted,
  kStoreTooSmall,  // The bytes that it holds.
  kStoreFault,     // For a file, the `errno`.
  kStoreHasNoFile,
  kUpdateOutOfOrder,
  kPlanRejected,
  kNoPreviousPlan,
  kBadOffset,  // The offset.
  kNotExternal,
  kWrongBuffer,      // The bytes needed.
  kTooFewBindings,   // How many are needed.
  kInputNotBound,    // The input's position.
  kInputIsReadOnly,  // The input's position.
  kOutputNotBound,   // The output's position.
  kStateLost,
  kUnalignedAccessFaults,  // An address in the memory.
  kSelfTestIncomplete,
  kStateDiverged,
};

// A sentence that names the cause. `ingot::describe` adds the step and the value.
std::string_view to_string(Code code);

// True on success.
struct [[nodiscard]] Status {
  static constexpr std::uint32_t kNoStep = UINT32_MAX;

  Code code = Code::kOk;
  std::uint32_t step = kNoStep;  // The step at fault.
  std::int64_t value = 0;

  constexpr explicit operator bool() const { return code == Code::kOk; }
};

// A value, or the status that says why there is none.
template <typename T>
class [[nodiscard]] Result {
 public:
  // NOLINTBEGIN(google-explicit-constructor,bugprone-unchecked-optional-access)
  constexpr Result(T value) : value_(std::move(value)) {}
  constexpr Result(Status error) : error_(error) {}

  constexpr explicit operator bool() const { return value_.has_value(); }
  constexpr Status error() const { return error_; }

  // These require a value.
  constexpr T& operator*() { return *value_; }
  constexpr const T& operator*() const { return *value_; }
  constexpr T* operator->() { return &*value_; }
  constexpr const T* operator->() const { return &*value_; }
  // NOLINTEND(google-explicit-constructor,bugprone-unchecked-optional-access)

 private:
  std::optional<T> value_;
  Status error_;
};

}  // namespace ingot
