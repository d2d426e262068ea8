// The scratch of the SIMD variants. They lay out only a few patches at a time, never a whole
// image's.
#pragma once

#include "kernels/matmul/blocking.h"

namespace ingot::kernels::conv {

// The output pixels of a tile: whole strips for every matrix micro-kernel.
inline constexpr std::uint32_t kPixelBlock = 48;

constexpr std::uint64_t float_patch_bytes(std::uint32_t pixels, std::uint32_t depth) {
  return std::uint64_t{std::min(pixels, kPixelBlock)} * std::min(depth, matmul::kDepthBlock) *
         sizeof(float);
}

constexpr std::uint64_t int8_patch_bytes(std::uint32_t pixels, std::uint32_t depth) {
  return matmul::int8_strip_bytes(pixels, depth);
}

}  // namespace ingot::kernels::conv
