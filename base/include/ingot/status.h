// `Status` and `Result`, with which every call that can fail on the device reports its outcome.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>

namespace ingot {

// The outcome of a call. A board's monitor sends these numbers to the host, so add new codes only
// at the end. The comment beside a code says what `Status::value` holds for that code.
enum class Code : std::uint8_t {
  kOk,
  kNotAPlan,
  kPlanMisaligned,
  kPlanTruncated,  // The size in bytes of the complete plan, or 0 if unknown.
  kPlanTooNew,     // The plan's format version.
  kPlanDamaged,
  kPlanMalformed,
  kKernelMissing,
  kBadParameters,
  kBadOperand,
  kTooMuchWork,    // The plan's total work.
  kArenaTooSmall,  // The number of bytes needed.
  kStateTooSmall,  // The number of bytes needed.
  kMemoryMisaligned,
  kMemoryOverlaps,
  kIsaUnavailable,
  kNoSuchInput,  // The number of inputs.
  kWrongInputType,
  kWrongInputSize,   // The number of elements that the input expects.
  kIndexOutOfRange,  // The offending index.
  kDivisionByZero,
  kNoSelfTest,
  kStepDiverged,
  kOutputDiverged,  // The output's index.
  kGuardOverwritten,
  kStackExhausted,
  kStoreTooSmall,  // The store's capacity in bytes.
  kStoreFault,     // The `errno`, if the store is a file.
  kStoreHasNoFile,
  kUpdateOutOfOrder,
  kPlanRejected,
  kNoPreviousPlan,
  kBadOffset,  // The offending offset of an embedding bag.
  kNotExternal,
  kWrongBuffer,      // The number of bytes needed.
  kTooFewBindings,   // The number of bindings needed.
  kInputNotBound,    // The input's index.
  kInputIsReadOnly,  // The input's index.
  kOutputNotBound,   // The output's index.
  kStateLost,
  kUnalignedAccessFaults,  // An address in the memory that would fault.
  kSelfTestIncomplete,
  kStateDiverged,
  kJump,          // Only from a kernel to the runner: the number of steps to pass over, or back.
  kTooManyTurns,  // The most turns that the loop may take.
  kLengthOutOfRange,  // The length times 2^32, plus the bound that it breaks.
  kNoSuchLength,      // The number of lengths.
  kNoSuchEntryPoint,  // The number of entry points.
  kInputIsNan,
  kPlanNotSigned,
  kBadSignature,
  kOldCounter,  // The lowest security counter that is accepted.
};

// Returns a message that explains `code`. `ingot::describe` also adds a status's step and value.
std::string_view to_string(Code code);

// The outcome of a call that can fail. It converts to true on success.
struct [[nodiscard]] Status {
  static constexpr std::uint32_t kNoStep = UINT32_MAX;

  Code code = Code::kOk;
  std::uint32_t step = kNoStep;  // The index of the step that failed, if any.
  std::int64_t value = 0;

  constexpr explicit operator bool() const { return code == Code::kOk; }
};

// Returns the status for a `length` that is beyond `bound`, which may be its least or its most.
constexpr Status length_out_of_range(std::int32_t length, std::uint32_t bound) {
  return {.code = Code::kLengthOutOfRange, .value = length * (std::int64_t{1} << 32) + bound};
}

// Holds either a value of type `T`, or the `Status` that says why the call failed.
template <typename T>
class [[nodiscard]] Result {
 public:
  // NOLINTBEGIN(google-explicit-constructor,bugprone-unchecked-optional-access)
  constexpr Result(T value) : value_(std::move(value)) {}
  constexpr Result(Status error) : error_(error) {}

  constexpr explicit operator bool() const { return value_.has_value(); }
  constexpr Status error() const { return error_; }

  // These accessors may be used only if the result holds a value.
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
