// The message for each status code.
#include <ingot/status.h>

namespace ingot {
namespace {

// Returns `const char*` rather than a string view, so that the switch compiles to a small table.
const char* sentence_of(Code code) {
  switch (code) {
    case Code::kOk: return "success";
    case Code::kNotAPlan: return "not an Ingot plan";
    case Code::kPlanMisaligned:
      return "the plan is misaligned: its address must be a multiple of 16";
    case Code::kPlanTruncated: return "the plan is truncated";
    case Code::kPlanTooNew: return "the plan's format is newer than this runtime";
    case Code::kPlanDamaged: return "the plan is damaged: its checksum does not match";
    case Code::kPlanMalformed: return "the plan's structure is malformed";
    case Code::kKernelMissing: return "the kernel table lacks a kernel that the plan needs";
    case Code::kBadParameters: return "the parameters are malformed";
    case Code::kBadOperand: return "an operand is out of bounds, misaligned or overlapping";
    case Code::kTooMuchWork: return "the plan's work exceeds the caller's limit";
    case Code::kArenaTooSmall: return "the arena is too small";
    case Code::kStateTooSmall: return "the state is too small";
    case Code::kMemoryMisaligned:
      return "the arena or state is misaligned: its address must be a multiple of 16";
    case Code::kMemoryOverlaps: return "the plan, arena, state and buffers must not overlap";
    case Code::kIsaUnavailable: return "this CPU lacks the instruction set";
    case Code::kNoSuchInput: return "the plan has no such input";
    case Code::kWrongInputType: return "the input has the wrong type";
    case Code::kWrongInputSize: return "the input has the wrong size";
    case Code::kIndexOutOfRange: return "index out of range";
    case Code::kDivisionByZero: return "integer division by zero";
    case Code::kNoSelfTest: return "the plan has no self-test";
    case Code::kStepDiverged: return "the result differs from the compiler's";
    case Code::kOutputDiverged: return "an output differs from the compiler's";
    case Code::kGuardOverwritten: return "memory beside the arena or the state was overwritten";
    case Code::kStackExhausted: return "the stack was used up";
    case Code::kStoreTooSmall: return "the plan does not fit in the store";
    case Code::kStoreFault: return "the store could not be erased or written";
    case Code::kStoreHasNoFile: return "the store has no file to keep a plan in";
    case Code::kUpdateOutOfOrder:
      return "an update must be begun, and then written to its exact size";
    case Code::kPlanRejected: return "the application rejected the plan";
    case Code::kNoPreviousPlan: return "there is no earlier plan to return to";
    case Code::kBadOffset: return "a bag's offset is out of order or out of range";
    case Code::kNotExternal: return "the plan has no such input or output that is external";
    case Code::kWrongBuffer: return "the buffer's type, size or alignment is not the tensor's";
    case Code::kTooFewBindings: return "the runner has too few bindings";
    case Code::kInputNotBound: return "an external input has no buffer";
    case Code::kInputIsReadOnly: return "an external input's buffer is read-only";
    case Code::kOutputNotBound: return "an external output has no buffer";
    case Code::kStateLost: return "the state was lost with the GPU; reset the runner";
    case Code::kUnalignedAccessFaults:
      return "unaligned accesses would fault: make the memory Normal in the MPU, and clear "
             "CCR.UNALIGN_TRP";
    case Code::kSelfTestIncomplete: return "steps are unchecked; compile the plan again";
    case Code::kStateDiverged: return "the state was lost or changed between runs";
    case Code::kJump: break;
    case Code::kTooManyTurns: return "a loop did not end within its bound";
    case Code::kLengthOutOfRange: return "a length does not fit the model";
    case Code::kNoSuchLength: return "the plan has no such length";
    case Code::kNoSuchEntryPoint: return "the plan has no such entry point";
    case Code::kInputIsNan: return "a quantised input cannot hold NaN";
    case Code::kPlanNotSigned: return "the plan is not signed";
    case Code::kBadSignature: return "the plan was changed, or signed with another key";
    case Code::kOldCounter: return "the plan's security counter is too old";
  }
  return "unknown status";
}

}  // namespace

std::string_view to_string(Code code) { return sentence_of(code); }

}  // namespace ingot
