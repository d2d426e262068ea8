// The weight layouts that the matrix micro-kernels read. Convolutions use the same layouts.
#pragma once

#include "kernels/entry/variant.h"

namespace ingot::kernels::matmul {

// x86 multiplies pairs of int16 values, so its weights are packed in groups of two rows. NEON
// multiplies four int8 values at a time, so its groups have four rows.
inline constexpr Packing kX86Int8{.width = 16,
                                  .depth_log2 = 1,
                                  .staged_bytes = 2,
                                  .pads_filter_rows = true,
                                  .uses_symmetry = true};
inline constexpr Packing kNeonInt8{
    .width = 8, .depth_log2 = 2, .pads_filter_rows = true, .uses_symmetry = true};
// The DSP extension loads four weights of a column as one word, and needs its inputs widened to 16
// bits. Helium loads sixteen weights of a column as one vector. A scalar core reads plain columns.
// RISC-V multiplies four rows by four columns, whose weights it reaches from one pointer.
inline constexpr Packing kDspInt8{
    .width = 2, .depth_log2 = 2, .staged_bytes = 2, .pads_filter_rows = true, .staged_rows = 3};
inline constexpr Packing kHeliumInt8{.width = 2, .depth_log2 = 4, .staged_rows = 3};
inline constexpr Packing kScalarInt8{};
inline constexpr Packing kRiscvInt8{.width = 4, .staged_rows = 4};
inline constexpr Packing kMcuInt8 = mcu::kIsa == Isa::kHelium  ? kHeliumInt8
                                    : mcu::kIsa == Isa::kDsp   ? kDspInt8
                                    : mcu::kIsa == Isa::kRiscv ? kRiscvInt8
                                                               : kScalarInt8;

inline constexpr std::uint32_t kMcuFloatWidth = 8;
inline constexpr Packing kMcuFloat{.width = kMcuFloatWidth};

// Returns whether B is stored as row-major panels whose width is a multiple of the SIMD vector
// width `lanes.width`. The float32 SIMD variants can read any such B in place.
constexpr bool fills_lanes(Packing lanes, const Layout& b) {
  return b.depth_log2 == 0 && b.width % lanes.width == 0;
}

// Returns the size of the strip, in which a microcontroller stages rows of `k` inputs.
constexpr std::uint64_t mcu_strip_bytes(Packing packing, std::uint32_t k) {
  return round_up<std::uint64_t>(
      std::uint64_t{packing.staged_rows} * packing.layout(k).padded_rows() * packing.staged_bytes,
      kAlignment);
}

// Helium reads a matrix in place, and keeps the int32 sums of this many rows in scratch.
inline constexpr std::uint32_t kHeliumRows = 6;
inline constexpr std::uint32_t kHeliumSumBytes = kHeliumRows * 16 * sizeof(std::int32_t);

}  // namespace ingot::kernels::matmul
