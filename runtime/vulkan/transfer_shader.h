// The compute shader that copies data between buffers. It is written directly in SPIR-V, because a
// build for a board has no shader compiler. It is equivalent to this GLSL:
//
//   layout(local_size_x = kTransferGroupSize) in;
//   layout(binding = kSourceBinding) readonly buffer Source { uvec4 source[]; };
//   layout(binding = kTargetBinding) buffer Target { uvec4 target[]; };
//   layout(push_constant) uniform Addresses { uint numbers[8]; uint this_step; };
//   void main() {
//     const uint i = gl_GlobalInvocationID.y * kTransferRow + gl_GlobalInvocationID.x;
//     if (i < numbers[2]) target[numbers[1] + i] = source[numbers[0] + i];
//   }
#pragma once

#include <array>
#include <cstdint>

#include "runtime/vulkan/interface.h"
#include "runtime/vulkan/spirv.h"

namespace ingot::vulkan {

inline constexpr std::uint32_t kSourceBinding = 1;
inline constexpr std::uint32_t kTargetBinding = 2;
// The number of bytes that one invocation copies (one uvec4).
inline constexpr std::uint32_t kTransferBytes = 16;
inline constexpr std::uint32_t kTransferGroupSize = kMaxInvocations;
// The maximum number of invocations along the x axis of a dispatch. A larger copy adds rows along
// the y axis.
inline constexpr std::uint32_t kTransferRow = 128 * kTransferGroupSize;
static_assert(UINT32_MAX / kTransferBytes / kTransferRow < kMaxGroups);

inline constexpr auto kTransferShader = [] {
  using namespace spv;
  // clang-format off
  enum Id : std::uint32_t {
    kMain = 1, kVoid, kMainType, kBool, kUint, kUvec3, kUvec4, kZero, kOne, kTwo, kEight, kRow,
    kQuads, kSourceBlock, kTargetBlock, kNumbers, kAddressBlock,
    kToSourceBlock, kToTargetBlock, kToAddressBlock, kToUvec3, kToQuad, kToNumber,
    kSource, kTarget, kAddresses, kInvocation,
    kStart, kPosition, kX, kY, kRowStart, kIndex, kCountAt, kCount, kIsInside,
    kCopy, kFromAt, kFrom, kFromIndex, kQuadAt, kQuad, kToAt, kTo, kToIndex, kPlace, kDone, kBound,
  };
  return std::to_array<std::uint32_t>({
    kMagic, kVersion13, 0, kBound, 0,
    op(kOpCapability, 1), kShaderCapability,
    op(kOpMemoryModel, 2), kLogicalAddressing, kGlsl450,
    op(kOpEntryPoint, 5), kGlCompute, kMain, 'm' | 'a' << 8 | 'i' << 16 | 'n' << 24, 0, kInvocation,
    op(kOpExecutionMode, 5), kMain, kLocalSize, kTransferGroupSize, 1, 1,

    op(kOpDecorate, 3), kInvocation, kBuiltIn, kGlobalInvocationId,
    op(kOpDecorate, 3), kQuads, kArrayStride, kTransferBytes,
    op(kOpDecorate, 2), kSourceBlock, kBlock,
    op(kOpMemberDecorate, 4), kSourceBlock, 0, kOffset, 0,
    op(kOpMemberDecorate, 3), kSourceBlock, 0, kNonWritable,
    op(kOpDecorate, 3), kSource, kDescriptorSet, 0,
    op(kOpDecorate, 3), kSource, kBinding, kSourceBinding,
    op(kOpDecorate, 2), kTargetBlock, kBlock,
    op(kOpMemberDecorate, 4), kTargetBlock, 0, kOffset, 0,
    op(kOpDecorate, 3), kTarget, kDescriptorSet, 0,
    op(kOpDecorate, 3), kTarget, kBinding, kTargetBinding,
    op(kOpDecorate, 3), kNumbers, kArrayStride, 4,
    op(kOpDecorate, 2), kAddressBlock, kBlock,
    op(kOpMemberDecorate, 4), kAddressBlock, 0, kOffset, 0,
    op(kOpMemberDecorate, 4), kAddressBlock, 1, kOffset, offsetof(PushConstants, step),

    op(kOpTypeVoid, 1), kVoid,
    op(kOpTypeFunction, 2), kMainType, kVoid,
    op(kOpTypeBool, 1), kBool,
    op(kOpTypeInt, 3), kUint, 32, 0,
    op(kOpTypeVector, 3), kUvec3, kUint, 3,
    op(kOpTypeVector, 3), kUvec4, kUint, 4,
    op(kOpConstant, 3), kUint, kZero, 0,
    op(kOpConstant, 3), kUint, kOne, 1,
    op(kOpConstant, 3), kUint, kTwo, 2,
    op(kOpConstant, 3), kUint, kEight, 8,
    op(kOpConstant, 3), kUint, kRow, kTransferRow,
    op(kOpTypeRuntimeArray, 2), kQuads, kUvec4,
    op(kOpTypeStruct, 2), kSourceBlock, kQuads,
    op(kOpTypeStruct, 2), kTargetBlock, kQuads,
    op(kOpTypeArray, 3), kNumbers, kUint, kEight,
    op(kOpTypeStruct, 3), kAddressBlock, kNumbers, kUint,
    op(kOpTypePointer, 3), kToSourceBlock, kStorageBuffer, kSourceBlock,
    op(kOpTypePointer, 3), kToTargetBlock, kStorageBuffer, kTargetBlock,
    op(kOpTypePointer, 3), kToAddressBlock, kPushConstant, kAddressBlock,
    op(kOpTypePointer, 3), kToUvec3, kInput, kUvec3,
    op(kOpTypePointer, 3), kToQuad, kStorageBuffer, kUvec4,
    op(kOpTypePointer, 3), kToNumber, kPushConstant, kUint,
    op(kOpVariable, 3), kToSourceBlock, kSource, kStorageBuffer,
    op(kOpVariable, 3), kToTargetBlock, kTarget, kStorageBuffer,
    op(kOpVariable, 3), kToAddressBlock, kAddresses, kPushConstant,
    op(kOpVariable, 3), kToUvec3, kInvocation, kInput,

    op(kOpFunction, 4), kVoid, kMain, 0, kMainType,
    op(kOpLabel, 1), kStart,
    op(kOpLoad, 3), kUvec3, kPosition, kInvocation,
    op(kOpCompositeExtract, 4), kUint, kX, kPosition, 0,
    op(kOpCompositeExtract, 4), kUint, kY, kPosition, 1,
    op(kOpIMul, 4), kUint, kRowStart, kY, kRow,
    op(kOpIAdd, 4), kUint, kIndex, kRowStart, kX,
    op(kOpAccessChain, 5), kToNumber, kCountAt, kAddresses, kZero, kTwo,
    op(kOpLoad, 3), kUint, kCount, kCountAt,
    op(kOpULessThan, 4), kBool, kIsInside, kIndex, kCount,
    op(kOpSelectionMerge, 2), kDone, 0,
    op(kOpBranchConditional, 3), kIsInside, kCopy, kDone,

    op(kOpLabel, 1), kCopy,
    op(kOpAccessChain, 5), kToNumber, kFromAt, kAddresses, kZero, kZero,
    op(kOpLoad, 3), kUint, kFrom, kFromAt,
    op(kOpIAdd, 4), kUint, kFromIndex, kFrom, kIndex,
    op(kOpAccessChain, 5), kToQuad, kQuadAt, kSource, kZero, kFromIndex,
    op(kOpLoad, 3), kUvec4, kQuad, kQuadAt,
    op(kOpAccessChain, 5), kToNumber, kToAt, kAddresses, kZero, kOne,
    op(kOpLoad, 3), kUint, kTo, kToAt,
    op(kOpIAdd, 4), kUint, kToIndex, kTo, kIndex,
    op(kOpAccessChain, 5), kToQuad, kPlace, kTarget, kZero, kToIndex,
    op(kOpStore, 2), kPlace, kQuad,
    op(kOpBranch, 1), kDone,

    op(kOpLabel, 1), kDone,
    op(kOpReturn, 0),
    op(kOpFunctionEnd, 0),
  });
  // clang-format on
}();

}  // namespace ingot::vulkan
