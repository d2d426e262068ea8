// The matrix micro-kernels for Cortex-M. For int8, up to three rows of A are staged (copied) into a
// scratch buffer called the strip, and are multiplied by two columns of weights at a time. A single
// row is read in place instead.
#pragma once

#include <array>
#include <span>

#include "kernels/layout/packing.h"
#include "kernels/matmul/packings.h"
#include "kernels/simd/cortex_m.h"

namespace ingot::kernels::matmul {

// Computes a range of columns of an int8 matrix product on a Cortex-M core.
struct CoreProduct {
  Layout layout;
  const std::int8_t* b;  // The start of all of B, not of `columns`.
  std::int32_t b_zero_point;
  Range columns;
  // The index of B's column 0 in `bias` and in the per-channel requantisation factors.
  std::uint32_t first_channel;
  const std::int32_t* bias;  // May be null.
  const Requantizer& requantize;
  std::size_t c_stride;
  std::byte* strip;

  // The micro-kernels load weights as 32-bit words, so they need `b` to be aligned to 4 bytes.
  // Ingot's compiler always aligns weights that way.
  bool has_aligned_weights() const { return reinterpret_cast<std::uintptr_t>(b) % 4 == 0; }

  // Describes `count` runs of `length` inputs to copy into one row of the strip. Run i is read from
  // `inputs + i * input_step`, and is written to position `first + i * step` of the row.
  struct Runs {
    const std::int8_t* inputs;
    std::uint32_t length;
    std::uint32_t first = 0;
    std::uint32_t count = 1;
    std::size_t input_step = 0;
    std::uint32_t step = 0;
  };
  void stage(std::uint32_t row, const Runs& runs) const;
  void fill(std::uint32_t row, std::int8_t padding) const;
  // `multiply_strip` multiplies the first `rows` rows of the strip by B. `multiply_row` reads a
  // single row from `a` instead, and needs no strip. `c` points to column 0 of the first output
  // row.
  void multiply_strip(std::uint32_t rows, std::int8_t* c) const { multiply(nullptr, rows, c); }
  void multiply_row(const std::int8_t* a, std::int8_t* c) const { multiply(a, 1, c); }

 private:
  void multiply(const std::int8_t* a, std::uint32_t rows, std::int8_t* c) const;
  [[gnu::noinline]] void add_row_terms(const std::int8_t* a, std::uint32_t rows,
                                       std::uint32_t count, std::int32_t* sums) const;

  // DSP and Helium each define these functions. `sum_strip` and `sum_row` compute the sums of
  // `pairs` pairs of columns, and the rows of `sums` are kChunk elements apart.
  void sum_strip(std::uint32_t rows, const std::int8_t* panels, std::uint32_t depth,
                 std::uint32_t pairs, std::int32_t* sums) const;
  void sum_row(const std::int8_t* a, const std::int8_t* panels, std::uint32_t pairs,
               std::int32_t* sums) const;
  std::int32_t staged(std::uint32_t row, std::uint32_t k) const;
};

// Float32 accumulators for up to two rows of A and one panel of kCoreFloatWidth columns of B.
class CoreSums {
 public:
  // Accumulates the products of `count` inputs from each row with `count` rows of the panel
  // `weights`. The second row's inputs start `distance` elements after the first row's.
  void add(const float* inputs, std::size_t distance, const float* weights, std::uint32_t count);
  float at(std::size_t row, std::size_t column) const {
    return sums_[row * kCoreFloatWidth + column];
  }

 private:
  std::array<float, std::size_t{2} * kCoreFloatWidth> sums_{};
};

}  // namespace ingot::kernels::matmul
