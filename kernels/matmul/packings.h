// The orders of weights that the matrix micro-kernels read. Convolutions use the same ones.
#pragma once

#include "kernels/entry/variant.h"

namespace ingot::kernels::matmul {

// x86 multiplies pairs of 16-bit numbers, and NEON groups of four bytes.
inline constexpr Packing kX86Int8{.width = 16,
                                  .depth_log2 = 1,
                                  .staged_bytes = 2,
                                  .pads_filter_rows = true,
                                  .uses_symmetry = true};
inline constexpr Packing kNeonInt8{
    .width = 8, .depth_log2 = 2, .pads_filter_rows = true, .uses_symmetry = true};
// The DSP extension takes four of a column's weights in a word and wants inputs of 16 bits. Helium
// takes sixteen weights in a vector.
inline constexpr Packing kDspInt8{
    .width = 2, .depth_log2 = 2, .staged_bytes = 2, .pads_filter_rows = true};
inline constexpr Packing kHeliumInt8{.width = 2, .depth_log2 = 4};
inline constexpr Packing kCoreInt8 = cortex_m::kIsa == Isa::kHelium ? kHeliumInt8 : kDspInt8;

inline constexpr std::uint32_t kCoreFloatWidth = 8;
inline constexpr Packing kCoreFloat{.width = kCoreFloatWidth};

// The float32 SIMD variants read panels whose width is any multiple of their lanes.
constexpr bool fills_lanes(Packing lanes, const Layout& b) {
  return b.depth_log2 == 0 && b.width % lanes.width == 0;
}

// On a Cortex-M, this many rows of inputs are staged in scratch at a time.
inline constexpr std::uint32_t kStripRows = 3;
constexpr std::uint64_t core_strip_bytes(Packing packing, std::uint32_t k) {
  return round_up<std::uint64_t>(
      std::uint64_t{kStripRows} * packing.layout(k).padded_rows() * packing.staged_bytes,
      kAlignment);
}

}  // namespace ingot::kernels::matmul
