// The matrix micro-kernels for Cortex-M. In int8, three rows are staged in scratch and meet the
// weights a pair of columns at a time; a single row is read where it lies.
#pragma once

#include <array>
#include <span>

#include "kernels/layout/packing.h"
#include "kernels/matmul/packings.h"
#include "kernels/simd/cortex_m.h"

namespace ingot::kernels::matmul {

// Some columns of an int8 product.
struct CoreProduct {
  Layout layout;
  const std::int8_t* b;  // The whole matrix.
  std::int32_t b_zero_point;
  Range columns;
  // Where the matrix's first column is among the channels of the bias and the factors.
  std::uint32_t first_channel;
  const std::int32_t* bias;  // May be null.
  const Requantizer& requantize;
  std::size_t c_stride;
  std::byte* strip;

  // The variants load weights as whole words. The compiler always aligns them so.
  bool has_aligned_weights() const { return reinterpret_cast<std::uintptr_t>(b) % 4 == 0; }

  // Runs of inputs, and where they go in a row of the strip.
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
  // `c` is the first row's column 0. The second takes that row from `a`, and needs no strip.
  void multiply_strip(std::uint32_t rows, std::int8_t* c) const { multiply(nullptr, rows, c); }
  void multiply_row(const std::int8_t* a, std::int8_t* c) const { multiply(a, 1, c); }

 private:
  void multiply(const std::int8_t* a, std::uint32_t rows, std::int8_t* c) const;
  [[gnu::noinline]] void add_row_terms(const std::int8_t* a, std::uint32_t rows,
                                       std::uint32_t count, std::int32_t* sums) const;

  // Each instruction set has its own. They write kChunk sums to a row.
  void sum_strip(std::uint32_t rows, const std::int8_t* panels, std::uint32_t depth,
                 std::uint32_t pairs, std::int32_t* sums) const;
  void sum_row(const std::int8_t* a, const std::int8_t* panels, std::uint32_t pairs,
               std::int32_t* sums) const;
  std::int32_t staged(std::uint32_t row, std::uint32_t k) const;
};

// The float32 sums of up to two rows in one panel of kCoreFloatWidth columns.
class CoreSums {
 public:
  // Adds the products of `count` inputs of each row with as many rows of the panel. The second
  // row's inputs are `distance` after the first's.
  void add(const float* inputs, std::size_t distance, const float* weights, std::uint32_t count);
  float at(std::size_t row, std::size_t column) const {
    return sums_[row * kCoreFloatWidth + column];
  }

 private:
  std::array<float, std::size_t{2} * kCoreFloatWidth> sums_{};
};

}  // namespace ingot::kernels::matmul
