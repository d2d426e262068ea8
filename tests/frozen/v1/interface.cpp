// The numbers and layouts that firmware, hosts and plans of version 1 rely on.
#include <ingot/ingot.h>
#include <ingot/plan.h>
#include <ingot/slot_store.h>

#include <initializer_list>

#include "monitor/frame.h"
#include "monitor/protocol.h"

namespace ingot::v1 {
namespace {

template <typename Enum>
constexpr bool count_from_zero(std::initializer_list<Enum> enumerators) {
  int next = 0;
  for (const Enum enumerator : enumerators) {
    if (static_cast<int>(enumerator) != next++) return false;
  }
  return true;
}

constexpr bool keeps_codes() {
  using enum Code;
  return count_from_zero({kOk,
                          kNotAPlan,
                          kPlanMisaligned,
                          kPlanTruncated,
                          kPlanTooNew,
                          kPlanDamaged,
                          kPlanMalformed,
                          kKernelMissing,
                          kBadParameters,
                          kBadOperand,
                          kTooMuchWork,
                          kArenaTooSmall,
                          kStateTooSmall,
                          kMemoryMisaligned,
                          kMemoryOverlaps,
                          kIsaUnavailable,
                          kNoSuchInput,
                          kWrongInputType,
                          kWrongInputSize,
                          kIndexOutOfRange,
                          kDivisionByZero,
                          kNoSelfTest,
                          kStepDiverged,
                          kOutputDiverged,
                          kGuardOverwritten,
                          kStackExhausted,
                          kStoreTooSmall,
                          kStoreFault,
                          kStoreHasNoFile,
                          kUpdateOutOfOrder,
                          kPlanRejected,
                          kNoPreviousPlan,
                          kBadOffset,
                          kNotExternal,
                          kWrongBuffer,
                          kTooFewBindings,
                          kInputNotBound,
                          kInputIsReadOnly,
                          kOutputNotBound,
                          kStateLost});
}
constexpr bool keeps_types() {
  using enum Type;
  return count_from_zero({kFloat32, kInt8, kUint8, kInt16, kUint16, kInt32, kUint32, kInt64,
                          kUint64, kBool, kFloat16, kFloat64});
}
constexpr bool keeps_isas() {
  using enum Isa;
  return count_from_zero(
      {kPortable, kSse, kAvx2, kNeon, kNeonDot, kAvx512, kNeonI8mm, kDsp, kHelium});
}
constexpr bool keeps_commands() {
  using enum monitor::Command;
  return count_from_zero({kHello, kBeginPlan, kWritePlan, kLoad, kDescribe, kWriteInput,
                          kWriteTestInputs, kRun, kReadOutput, kReset, kSelfTest, kHasKernel,
                          kCommit, kRollBack, kProfile, kReadProfile, kReadStep});
}
constexpr bool keeps_outcomes() {
  using enum monitor::Outcome;
  return count_from_zero({kOk, kFailed, kUnknownCommand, kBadRequest, kNoPlan, kNoGpu});
}
constexpr bool keeps_slots() {
  using enum monitor::Slot;
  return count_from_zero({kBoot, kSpare});
}
constexpr bool keeps_backends() {
  using enum monitor::Backend;
  return count_from_zero({kAuto, kCpu, kVulkan});
}

static_assert(keeps_codes() && keeps_types() && keeps_isas());
static_assert(keeps_commands() && keeps_outcomes() && keeps_slots() && keeps_backends());
static_assert(INGOT_STATE_LOST == 39 && INGOT_FLOAT64 == 11 && INGOT_ISA_HELIUM == 9);
static_assert(kAlignment == 16 && kMaxInputs >= 6 && kMaxRank >= 8 && SlotStore::kPlanOffset == 64);
static_assert(sizeof(monitor::RequestHead) == 16 && sizeof(monitor::ReplyHead) == 16 &&
              sizeof(monitor::Settings) == 8);

template <typename Struct>
constexpr bool has_size(std::size_t pointers, std::size_t bytes) {
  return sizeof(Struct) == pointers * sizeof(void*) + bytes;
}
static_assert(has_size<ingot_status>(0, 16) && has_size<ingot_kernel_table>(2, 0));
static_assert(has_size<ingot_arena>(6, 0) && has_size<ingot_plan>(6, 32) &&
              has_size<ingot_plan_limits>(0, 32));
static_assert(has_size<ingot_tensor_info>(5, 16) && has_size<ingot_step_info>(2, 16));
static_assert(has_size<ingot_runner>(14, 32) && has_size<ingot_runner_options>(16, 0));
static_assert(has_size<ingot_binding>(2, 0) && has_size<ingot_progress>(0, 40) &&
              has_size<ingot_own_threads>(8, 0));
static_assert(has_size<ingot_sink>(2, 0) && has_size<ingot_extra_test>(3, 0) &&
              has_size<ingot_flash>(3, 0));
static_assert(has_size<ingot_slot_store>(20, 32) && has_size<ingot_commit_options>(8, 0));

}  // namespace
}  // namespace ingot::v1
