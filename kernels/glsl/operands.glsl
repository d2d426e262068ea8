// Gives every shader its invocation index and access to its operands. runtime/vulkan/interface.h
// defines the host's side of this interface.
//
// FROZEN declares a specialisation constant. The compiler sets each such constant by name (see
// compiler/program/recipe.h), and bakes the value into the step's shader module. Constant IDs below
// 10 and from 100 up are reserved for the files in this folder.
#ifndef INGOT_OPERANDS_GLSL
#define INGOT_OPERANDS_GLSL
#extension GL_EXT_control_flow_attributes : require

#define FROZEN(id) layout(constant_id = id) const
// Declares an array of `kMaxRank` (8) specialisation constants, with the IDs `id` to `id + 7`.
#define FROZEN_ARRAY(id, name)                                                                    \
  FROZEN(id) uint name##0 = 0; FROZEN(id + 1) uint name##1 = 0; FROZEN(id + 2) uint name##2 = 0;  \
  FROZEN(id + 3) uint name##3 = 0; FROZEN(id + 4) uint name##4 = 0;                               \
  FROZEN(id + 5) uint name##5 = 0; FROZEN(id + 6) uint name##6 = 0;                               \
  FROZEN(id + 7) uint name##7 = 0;                                                                \
  uint name[8] = {name##0, name##1, name##2, name##3, name##4, name##5, name##6, name##7}

FROZEN(9) uint kGroupSize = 64;
layout(local_size_x_id = 9) in;
// A test mode for checking which invocation writes each word. If it is set, `store` adds the
// invocation's index plus one to the word instead of storing. See `VulkanOptions::marks_writers`.
FROZEN(101) bool kMarksWriters = false;

// The operand numbers of the output and the parameter block. Operands 0 to 5 are the step's inputs.
const uint kOutput = 6, kParams = 7;
// Says which buffer (constants, arena or state) holds each operand, using two bits per operand.
FROZEN(0) uint kRegions = 0;
const uint kConstants = 1, kArena = 2, kState = 3;

layout(binding = 0) restrict buffer Status { uint first_faulty_step; };
layout(binding = kConstants) restrict readonly buffer Constants { uint constants[]; };
layout(binding = kArena) buffer Arena { uint arena[]; };
layout(binding = kState) buffer State { uint state[]; };
// Second views of the constants, arena and state buffers, for accessing four words at a time.
layout(binding = kConstants) readonly buffer ConstantQuads { uvec4 constant_quads[]; };
layout(binding = kArena) buffer ArenaQuads { uvec4 arena_quads[]; };
layout(binding = kState) buffer StateQuads { uvec4 state_quads[]; };
layout(push_constant) uniform Addresses {
  uint offset_bytes[kParams + 1];
  uint this_step;
};

// Returns the workgroup's linear index. The workgroups are dispatched as a 2D grid only to stay
// within Vulkan's limit per axis, and the grid's last row may have spare workgroups with no work.
uint group_index() { return gl_WorkGroupID.y * gl_NumWorkGroups.x + gl_WorkGroupID.x; }
uint invocation_index() { return group_index() * kGroupSize + gl_LocalInvocationIndex; }

uint region_of(uint operand) { return (kRegions >> 2 * operand) & 3; }

uint word_in(uint region, uint at) {
  return region == kConstants ? constants[at] : region == kArena ? arena[at] : state[at];
}

uint load(uint operand, uint index) {
  return word_in(region_of(operand), offset_bytes[operand] / 4 + index);
}

// Loads four words, starting at word `index` of `operand`. Their address must be 16-byte aligned.
uvec4 load_four(uint operand, uint index) {
  const uint region = region_of(operand), at = (offset_bytes[operand] / 4 + index) / 4;
  return region == kConstants ? constant_quads[at] : region == kArena ? arena_quads[at] : state_quads[at];
}

// Loads element `index` of an operand whose elements have 1, 2 or 4 bytes. The element is in the
// low bits of the result, and the higher bits are unspecified.
uint load_narrow(uint operand, uint index, uint element_bytes) {
  const uint at = offset_bytes[operand] + index * element_bytes;
  return word_in(region_of(operand), at / 4) >> (at % 4 * 8);
}

float load_float(uint operand, uint index) { return uintBitsToFloat(load(operand, index)); }

int load_int8(uint operand, uint index) {
  return bitfieldExtract(int(load_narrow(operand, index, 1)), 0, 8);
}

int load_int16(uint operand, uint index) {
  return bitfieldExtract(int(load_narrow(operand, index, 2)), 0, 16);
}

// Loads an int32 or int64 element, and returns it as the low and high words of an int64.
ivec2 load_integer(uint operand, uint index, bool is_int64) {
  if (is_int64) return ivec2(load(operand, 2 * index), load(operand, 2 * index + 1));
  const int value = int(load(operand, index));
  return ivec2(value, value >> 31);
}

// Stores `word` at word `index` of the output. Only one invocation may store any given word.
void store(uint index, uint word) {
  const uint at = offset_bytes[kOutput] / 4 + index;
  if (kMarksWriters) {
    atomicAdd(arena[at], invocation_index() + 1);
  } else if (region_of(kOutput) == kArena) {
    arena[at] = word;
  } else {
    state[at] = word;
  }
}

// Stores four words, starting at word `index` of the output. Their address must be 16-byte aligned.
void store_four(uint index, uvec4 words) {
  const uint at = (offset_bytes[kOutput] / 4 + index) / 4;
  if (kMarksWriters) {
    [[unroll]] for (uint i = 0; i < 4; ++i) store(index + i, 0);
  } else if (region_of(kOutput) == kArena) {
    arena_quads[at] = words;
  } else {
    state_quads[at] = words;
  }
}

// Makes both views of the output's buffer (`uint` and `uvec4`) look written, through stores that
// never execute. A shader that may use both views must call this. Otherwise Vulkan's validation
// layer treats a view that is only read as a read of the whole buffer, and reports a race with any
// other step's write.
void declare_both_views_written() {
  if (this_step != 0xFFFFFFFF) return;
  store(0, 0);
  store_four(0, uvec4(0));
}

// Stores an output element of 1 or 2 bytes. It uses atomics, because the rest of the same word may
// be written by another invocation or another step.
void store_narrow(uint index, uint element_bytes, uint bits) {
  const uint at = offset_bytes[kOutput] + index * element_bytes;
  const uint mask = ((1u << 8 * element_bytes) - 1) << at % 4 * 8;
  if (region_of(kOutput) == kArena) {
    atomicAnd(arena[at / 4], ~mask);
    atomicOr(arena[at / 4], bits << at % 4 * 8 & mask);
  } else {
    atomicAnd(state[at / 4], ~mask);
    atomicOr(state[at / 4], bits << at % 4 * 8 & mask);
  }
}

// Reports that this step met invalid data. The runtime then reruns the step on the CPU, which
// produces the exact error.
void report_fault() { atomicMin(first_faulty_step, this_step); }

// Loads an int32 or int64 index, and returns it as a position below `extent`. With `wraps`, a
// negative index counts from the end. An index that is out of range reports a fault and gives zero.
uint load_index(uint operand, uint at, bool is_int64, uint extent, bool wraps) {
  const ivec2 index = load_integer(operand, at, is_int64);
  const uint wrapped = uint(index.x) + (wraps && index.x < 0 ? extent : 0);
  if (index.y == index.x >> 31 && wrapped < extent) return wrapped;
  report_fault();
  return 0;
}

#endif
