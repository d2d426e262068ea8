// The subset of SPIR-V's binary encoding that the backend reads or writes.
#pragma once

#include <cstddef>
#include <cstdint>

namespace ingot::vulkan::spv {

// A module's header has five words: the magic number, the version, the generator, the bound (a
// number greater than every identifier in the module), and a zero.
inline constexpr std::size_t kHeaderWords = 5;
inline constexpr std::size_t kBoundAt = 3;
inline constexpr std::uint32_t kMagic = 0x0723'0203;
inline constexpr std::uint32_t kVersion13 = 0x0001'0300;

enum Op : std::uint32_t {
  kOpMemoryModel = 14,
  kOpEntryPoint = 15,
  kOpExecutionMode = 16,
  kOpCapability = 17,
  kOpTypeVoid = 19,
  kOpTypeBool = 20,
  kOpTypeInt = 21,
  kOpTypeVector = 23,
  kOpTypeArray = 28,
  kOpTypeRuntimeArray = 29,
  kOpTypeStruct = 30,
  kOpTypePointer = 32,
  kOpTypeFunction = 33,
  kOpConstant = 43,
  kOpFunction = 54,
  kOpFunctionEnd = 56,
  kOpFunctionCall = 57,
  kOpVariable = 59,
  kOpLoad = 61,
  kOpStore = 62,
  kOpAccessChain = 65,
  kOpDecorate = 71,
  kOpMemberDecorate = 72,
  kOpCompositeExtract = 81,
  kOpIAdd = 128,
  kOpIMul = 132,
  kOpIEqual = 170,
  kOpULessThan = 176,
  kOpControlBarrier = 224,
  kOpAtomicIAdd = 234,
  kOpSelectionMerge = 247,
  kOpLabel = 248,
  kOpBranch = 249,
  kOpBranchConditional = 250,
  kOpReturn = 253,
};

// Returns the first word of an instruction, which holds the word count in its upper 16 bits and the
// opcode in its lower 16 bits.
constexpr std::uint32_t op(Op code, std::size_t operands) {
  return static_cast<std::uint32_t>(operands + 1) << 16 | code;
}

enum StorageClass : std::uint32_t { kInput = 1, kPushConstant = 9, kStorageBuffer = 12 };
enum Decoration : std::uint32_t {
  kBlock = 2,
  kArrayStride = 6,
  kBuiltIn = 11,
  kNonWritable = 24,
  kBinding = 33,
  kDescriptorSet = 34,
  kOffset = 35,
};
enum BuiltIn : std::uint32_t { kGlobalInvocationId = 28, kLocalInvocationIndex = 29 };
enum Scope : std::uint32_t { kDeviceScope = 1, kWorkgroupScope = 2 };
enum MemorySemantics : std::uint32_t { kRelease = 0x4, kUniformMemory = 0x40 };

inline constexpr std::uint32_t kShaderCapability = 1;
inline constexpr std::uint32_t kLogicalAddressing = 0;
inline constexpr std::uint32_t kGlsl450 = 1;
inline constexpr std::uint32_t kGlCompute = 5;
inline constexpr std::uint32_t kLocalSize = 17;

}  // namespace ingot::vulkan::spv
