// The matrix micro-kernels: sizes, pointers and strides, and nothing of steps or tensors.
#pragma once

#include <cstddef>
#include <cstdint>

#include "kernels/common/requantize.h"
#include "kernels/simd/variants.h"

namespace ingot::kernels::matmul {

// C = clamp(A B + addend) for a block that fits the cache. Strides count elements.
struct FloatBlock {
  std::uint32_t rows;
  std::uint32_t columns;
  std::uint32_t depth;

  const float* a;
  std::size_t a_stride;

  // Row-major panels. Either their width is a multiple of the lanes and so is `b_column`, or the
  // block lies in one panel.
  const float* b;          // The block's first row in its first panel.
  std::uint32_t b_column;  // The block's first column in that panel.
  std::uint32_t b_width;
  std::size_t b_panel_stride;

  // A bias has stride 0, and the sum so far is C itself. May be null.
  const float* addend;
  std::size_t addend_stride;

  float* c;
  std::size_t c_stride;
  float min;
  float max;
};

struct FloatLoops {
  std::uint32_t lanes;
  // The rows of a register tile.
  std::uint32_t rows;
  void (*multiply)(const FloatBlock& block);
  // The dot products of `x` with `count` consecutive vectors, each of `depth` elements.
  void (*dot)(const float* x, const float* vectors, std::uint32_t count, std::uint32_t depth,
              float* results, std::size_t result_stride);
};
INGOT_VARIANTS(FloatLoops, float_loops_for)

// The int8 variants read panels of 8 columns in groups of 4 rows.
inline constexpr std::uint32_t kInt8Width = 8;
inline constexpr std::uint32_t kInt8DepthLog2 = 2;
inline constexpr std::uint32_t kInt8Depth = 1U << kInt8DepthLog2;

// C = requantize(A (B - b_zero_point) + bias) for a strip of rows.
struct Int8Block {
  std::uint32_t rows;  // At most `Int8Loops::rows`.
  std::uint32_t columns;
  std::uint32_t depth;  // A multiple of kInt8Depth.

  const std::byte* a;  // Staged rows of `depth` inputs, padded with zeros.
  const std::int8_t* b;
  std::int32_t b_zero_point;
  const std::int32_t* bias;  // May be null.

  std::int8_t* c;
  std::size_t c_stride;
  const Requantizer* requantizer;
  std::uint32_t first_channel;
  // If set, this takes the place of C, and gets the sums as they are.
  std::int32_t* sums = nullptr;
};

struct Int8Loops {
  std::uint32_t rows;
  std::uint32_t staged_input_bytes;
  // Copies inputs to scratch, in the type that the instructions want.
  void (*stage)(const std::int8_t* inputs, std::uint32_t count, std::byte* staged);
  void (*stage_copies)(std::int8_t input, std::uint32_t count, std::byte* staged);
  void (*multiply)(const Int8Block& block);
};
INGOT_VARIANTS(Int8Loops, int8_loops_for)

}  // namespace ingot::kernels::matmul
