// Edits a SPIR-V module to add the code that counts its finished workgroups.
#include "runtime/vulkan/counting.h"

#include <algorithm>
#include <array>
#include <initializer_list>

#include "runtime/vulkan/interface.h"
#include "runtime/vulkan/spirv.h"

namespace ingot::vulkan {
namespace {

using Words = std::span<const std::uint32_t>;

// Calls `visit` with the opcode and the operands of each instruction in `module`. Returns false if
// an instruction has an invalid length.
template <typename Visit>
bool for_each_instruction(Words module, Visit visit) {
  for (Words rest = module.subspan(spv::kHeaderWords); !rest.empty();) {
    const std::size_t length = rest[0] >> 16;
    if (length == 0 || length > rest.size()) return false;
    visit(static_cast<spv::Op>(rest[0] & 0xFFFF), rest.subspan(1, length - 1));
    rest = rest.subspan(length);
  }
  return true;
}

// The SPIR-V identifiers of the existing declarations that the counting code must reuse, because a
// module may declare each of them only once. An identifier is zero if the module has no such
// declaration.
struct Declarations {
  std::uint32_t entry_points = 0;
  std::uint32_t main = 0;
  std::uint32_t main_type = 0;
  std::uint32_t void_type = 0;
  std::uint32_t bool_type = 0;
  std::uint32_t uint_type = 0;
  std::uint32_t push_constants = 0;
  std::uint32_t local_index = 0;
  // The identifiers of the input variables that the module's OpEntryPoint lists.
  Words interface;

  bool is_usable() const {
    return entry_points == 1 && main_type != 0 && uint_type != 0 && push_constants != 0;
  }

  void note(spv::Op code, Words x) {
    using namespace spv;
    if (code == kOpTypeBool && !x.empty()) bool_type = x[0];
    if (x.size() < 3) return;
    if (code == kOpTypeInt && x[1] == 32 && x[2] == 0) uint_type = x[0];
    if (code == kOpVariable && x[2] == kPushConstant) push_constants = x[1];
    if (code == kOpDecorate && x[1] == kBuiltIn && x[2] == kLocalInvocationIndex)
      local_index = x[0];
    if (x.size() < 4) return;
    if (code == kOpEntryPoint) {
      ++entry_points;
      main = x[1];
      interface = x.subspan(4);  // Skip the execution model, the function and "main" (two words).
    } else if (code == kOpFunction && x[1] == main) {
      void_type = x[0];
      main_type = x[3];
    }
  }
};

// Copies a SPIR-V module while inserting the counting code's decorations, declarations and new main
// function. The new main function takes over the identifier of the original one, so the entry point
// and its execution modes still refer to the right function.
class Rewriter {
 public:
  // `room` must have at least `module.size() + kCountingWords` words.
  Rewriter(Words module, const Declarations& old, std::span<std::uint32_t> room)
      : module_(module), old_(old), room_(room), bound_(module[spv::kBoundAt]) {}

  Words rewrite() {
    using namespace spv;
    append(module_.first(kHeaderWords));
    bool has_reached_types = false;
    bool has_reached_functions = false;
    for_each_instruction(module_, [&](Op code, Words x) {
      if (!has_reached_types && code >= kOpTypeVoid && code <= kOpTypeFunction) {
        has_reached_types = true;
        add_decorations();
      } else if (!has_reached_functions && code == kOpFunction) {
        has_reached_functions = true;
        add_declarations();
      }
      const std::size_t start = size_;
      add(code, x);
      if (code == kOpFunction && x.size() > 1 && x[1] == old_.main) room_[start + 2] = original_;
      if (code == kOpEntryPoint && x.size() > 1 && x.data() + 4 == old_.interface.data() &&
          std::ranges::count(old_.interface, local_index_) == 0) {
        room_[start] = op(code, x.size() + 1);
        room_[size_++] = local_index_;
      }
    });
    add_main();
    room_[kBoundAt] = bound_;
    return room_.first(size_);
  }

 private:
  void add_decorations() {
    using namespace spv;
    add(kOpDecorate, {array_type_, kArrayStride, 4});
    add(kOpDecorate, {block_type_, kBlock});
    add(kOpMemberDecorate, {block_type_, 0, kOffset, sizeof kNoFault});
    add(kOpDecorate, {counters_, kDescriptorSet, 0});
    add(kOpDecorate, {counters_, kBinding, kStatusBinding});
    if (old_.local_index == 0) add(kOpDecorate, {local_index_, kBuiltIn, kLocalInvocationIndex});
  }

  void add_declarations() {
    using namespace spv;
    if (old_.bool_type == 0) add(kOpTypeBool, {bool_type_});
    add(kOpTypeRuntimeArray, {array_type_, old_.uint_type});
    add(kOpTypeStruct, {block_type_, array_type_});
    add(kOpVariable, {add_pointer(kStorageBuffer, block_type_), counters_, kStorageBuffer});
    if (old_.local_index == 0)
      add(kOpVariable, {add_pointer(kInput, old_.uint_type), local_index_, kInput});
    counter_pointer_ = add_pointer(kStorageBuffer, old_.uint_type);
    step_pointer_ = add_pointer(kPushConstant, old_.uint_type);
    zero_ = add_constant(0);
    one_ = add_constant(1);
    device_scope_ = add_constant(kDeviceScope);
    workgroup_scope_ = add_constant(kWorkgroupScope);
    release_buffers_ = add_constant(kRelease | kUniformMemory);
  }

  void add_main() {
    using namespace spv;
    const std::uint32_t count = new_id();
    const std::uint32_t done = new_id();
    add(kOpFunction, {old_.void_type, old_.main, 0, old_.main_type});
    add(kOpLabel, {new_id()});
    add_value(kOpFunctionCall, old_.void_type, {original_});
    add(kOpControlBarrier, {workgroup_scope_, device_scope_, release_buffers_});
    const std::uint32_t index = add_value(kOpLoad, old_.uint_type, {local_index_});
    const std::uint32_t is_first = add_value(kOpIEqual, bool_type_, {index, zero_});
    add(kOpSelectionMerge, {done, 0});
    add(kOpBranchConditional, {is_first, count, done});

    add(kOpLabel, {count});
    const std::uint32_t step_at =
        add_value(kOpAccessChain, step_pointer_, {old_.push_constants, one_});
    const std::uint32_t step = add_value(kOpLoad, old_.uint_type, {step_at});
    const std::uint32_t counter =
        add_value(kOpAccessChain, counter_pointer_, {counters_, zero_, step});
    add_value(kOpAtomicIAdd, old_.uint_type, {counter, device_scope_, zero_, one_});
    add(kOpBranch, {done});

    add(kOpLabel, {done});
    add(kOpReturn, {});
    add(kOpFunctionEnd, {});
  }

  std::uint32_t new_id() { return bound_++; }

  void append(Words words) {
    for (const std::uint32_t word : words) room_[size_++] = word;
  }
  void add(spv::Op code, Words operands) {
    room_[size_++] = spv::op(code, operands.size());
    append(operands);
  }
  void add(spv::Op code, std::initializer_list<std::uint32_t> operands) {
    add(code, Words(operands));
  }
  // The next three functions each append one instruction, and return its result identifier.
  std::uint32_t add_value(spv::Op code, std::uint32_t type,
                          std::initializer_list<std::uint32_t> operands) {
    const std::uint32_t id = new_id();
    append(std::array{spv::op(code, operands.size() + 2), type, id});
    append(operands);
    return id;
  }
  std::uint32_t add_constant(std::uint32_t value) {
    return add_value(spv::kOpConstant, old_.uint_type, {value});
  }
  std::uint32_t add_pointer(spv::StorageClass storage, std::uint32_t type) {
    const std::uint32_t id = new_id();
    add(spv::kOpTypePointer, {id, storage, type});
    return id;
  }

  Words module_;
  const Declarations& old_;
  std::span<std::uint32_t> room_;
  std::size_t size_ = 0;
  std::uint32_t bound_;

  // The SPIR-V identifiers of the types, variables and constants that the counting code uses.
  std::uint32_t bool_type_ = old_.bool_type != 0 ? old_.bool_type : new_id();
  std::uint32_t local_index_ = old_.local_index != 0 ? old_.local_index : new_id();
  std::uint32_t original_ = new_id();
  std::uint32_t array_type_ = new_id();
  std::uint32_t block_type_ = new_id();
  std::uint32_t counters_ = new_id();
  std::uint32_t counter_pointer_ = 0;
  std::uint32_t step_pointer_ = 0;
  std::uint32_t zero_ = 0;
  std::uint32_t one_ = 0;
  std::uint32_t device_scope_ = 0;
  std::uint32_t workgroup_scope_ = 0;
  std::uint32_t release_buffers_ = 0;
};

}  // namespace

std::span<const std::uint32_t> add_counting(std::span<const std::uint32_t> module,
                                            std::span<std::uint32_t> room) {
  Declarations old;
  const bool is_usable =
      module.size() > spv::kHeaderWords && room.size() >= module.size() + kCountingWords &&
      for_each_instruction(module, [&](spv::Op code, Words x) { old.note(code, x); }) &&
      old.is_usable();
  return is_usable ? Rewriter(module, old, room).rewrite() : Words();
}

}  // namespace ingot::vulkan
