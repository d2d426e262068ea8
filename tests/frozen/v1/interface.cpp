// The numbers and layouts that firmware, hosts and plans of version 1 rely on.
#include <ingot/ingot.h>
#include <ingot/ingot_linux.h>
#include <ingot/plan.h>
#include <ingot/slot_store.h>

#include <initializer_list>

#include "monitor/protocol.h"
#include "runtime/vulkan/include/ingot/ingot_vulkan.h"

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
static_assert(count_from_zero({INGOT_OK,
                               INGOT_NOT_A_PLAN,
                               INGOT_PLAN_MISALIGNED,
                               INGOT_PLAN_TRUNCATED,
                               INGOT_PLAN_TOO_NEW,
                               INGOT_PLAN_DAMAGED,
                               INGOT_PLAN_MALFORMED,
                               INGOT_KERNEL_MISSING,
                               INGOT_BAD_PARAMETERS,
                               INGOT_BAD_OPERAND,
                               INGOT_TOO_MUCH_WORK,
                               INGOT_ARENA_TOO_SMALL,
                               INGOT_STATE_TOO_SMALL,
                               INGOT_MEMORY_MISALIGNED,
                               INGOT_MEMORY_OVERLAPS,
                               INGOT_ISA_UNAVAILABLE,
                               INGOT_NO_SUCH_INPUT,
                               INGOT_WRONG_INPUT_TYPE,
                               INGOT_WRONG_INPUT_SIZE,
                               INGOT_INDEX_OUT_OF_RANGE,
                               INGOT_DIVISION_BY_ZERO,
                               INGOT_NO_SELF_TEST,
                               INGOT_STEP_DIVERGED,
                               INGOT_OUTPUT_DIVERGED,
                               INGOT_GUARD_OVERWRITTEN,
                               INGOT_STACK_EXHAUSTED,
                               INGOT_STORE_TOO_SMALL,
                               INGOT_STORE_FAULT,
                               INGOT_STORE_HAS_NO_FILE,
                               INGOT_UPDATE_OUT_OF_ORDER,
                               INGOT_PLAN_REJECTED,
                               INGOT_NO_PREVIOUS_PLAN,
                               INGOT_BAD_OFFSET,
                               INGOT_NOT_EXTERNAL,
                               INGOT_WRONG_BUFFER,
                               INGOT_TOO_FEW_BINDINGS,
                               INGOT_INPUT_NOT_BOUND,
                               INGOT_INPUT_IS_READ_ONLY,
                               INGOT_OUTPUT_NOT_BOUND,
                               INGOT_STATE_LOST}));
static_assert(count_from_zero({INGOT_FLOAT32, INGOT_INT8, INGOT_UINT8, INGOT_INT16, INGOT_UINT16,
                               INGOT_INT32, INGOT_UINT32, INGOT_INT64, INGOT_UINT64, INGOT_BOOL,
                               INGOT_FLOAT16, INGOT_FLOAT64}));
static_assert(count_from_zero({INGOT_ISA_BEST, INGOT_ISA_PORTABLE, INGOT_ISA_SSE, INGOT_ISA_AVX2,
                               INGOT_ISA_NEON, INGOT_ISA_NEON_DOT, INGOT_ISA_AVX512,
                               INGOT_ISA_NEON_I8MM, INGOT_ISA_DSP, INGOT_ISA_HELIUM}));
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
              has_size<ingot_flash>(6, 0));
static_assert(has_size<ingot_slot_store>(20, 32) && has_size<ingot_commit_options>(8, 0));
static_assert(has_size<ingot_thread_pool>(0, 8192) && has_size<ingot_file_store>(16, 0));
static_assert(has_size<ingot_vulkan>(16, 512) && has_size<ingot_vulkan_pool>(80, 64) &&
              has_size<ingot_vulkan_options>(13, 16));
static_assert(offsetof(ingot_runner_options, isa) == 10 * sizeof(void*) &&
              offsetof(ingot_commit_options, extra_test_count) == 4 * sizeof(void*) &&
              offsetof(ingot_flash, context) == 2 * sizeof(void*) &&
              offsetof(ingot_vulkan_options, loader) == 8 * sizeof(void*) + 16);
static_assert(offsetof(monitor::Greeting, max_ram_bytes) == 20 &&
              monitor::Greeting::kLeastBytes == 24);

}  // namespace
}  // namespace ingot::v1
