// The int8 matrix product on a microcontroller, which convolution uses too. A few rows of A are
// multiplied by a few columns of packed weights at a time. Rows that are not contiguous, or that
// the inner loop needs widened, are first staged (copied) into a scratch buffer called the strip.
#pragma once

#include "kernels/matmul/packings.h"
#include "kernels/mcu/output.h"

namespace ingot::kernels::matmul {

// DSP only: the arguments of the loop that requantises in registers, in the order that it loads
// them.
struct PairJob {
#if defined(INGOT_DSP)
  const std::int8_t* weights;
  std::uint32_t done;  // Four times the number of channels that are finished.
  const std::int32_t* multipliers;
  const std::int32_t* shifts;
  std::int32_t offset;
  std::size_t stride;
  std::uint32_t factor_mask;  // All ones if each channel has its own factor, and otherwise zero.
  const std::byte* strip;
  std::uint32_t groups;
  const std::int32_t* bias;
  std::uint32_t all;  // The final value of `done`, or 0 if the loop cannot take this product.
  const std::byte* strip_end;
  // The loop loads the factors of two channels at once, so it needs two copies of a shared one.
  std::array<std::int32_t, 4> shared_factor;
#endif
};

struct McuProduct {
  // Describes what to copy into each of some rows of the strip: `count` runs of `length` inputs.
  // Run i is read from `inputs + i * input_step`, and is written to position `first + i * step` of
  // the row. The inputs of each further row are `row_step` later.
  struct Runs {
    const std::int8_t* inputs;
    std::size_t row_step;
    std::uint32_t length;
    std::uint32_t first = 0;
    std::uint32_t count = 1;
    std::size_t input_step = 0;
    std::uint32_t step = 0;
  };
  void stage(Range rows, const Runs& runs) const;
  void fill(Range rows, std::int8_t padding) const;

  // `multiply_strip` multiplies the first `rows` rows of the strip, and needs a `job` from
  // `prepare`. `multiply_rows` takes any number of consecutive rows from `a`. It is faster with a
  // strip: DSP stages the rows there, and Helium keeps the sums of more rows there than fit on the
  // stack. In both, `first_result` is the output's index for the first row and the first of
  // `channels`.
  void prepare(PairJob& job) const;
  void multiply_strip(const PairJob& job, std::uint32_t rows, std::size_t first_result) const;
  void multiply_rows(const std::int8_t* a, std::uint32_t rows, std::size_t first_result) const;
  // The same for one row, but the caller must call `output.finish`.
  void multiply_row(const std::int8_t* a, std::size_t first_result) const;

  std::uint32_t padded_depth() const { return kMcuInt8.layout(depth).padded_rows(); }

  std::uint32_t depth;
  // The weights of the first of `channels`, packed as kMcuInt8 and aligned to 4 bytes.
  const std::int8_t* weights;
  std::int32_t weight_zero_point;
  Range channels;  // The columns' indices in the output's bias and factors.
  const mcu::Output& output;
  std::byte* strip;  // May be null for `multiply_rows`.
};

// A few rows of A, which are either in the strip or in place.
struct McuRows {
  const std::int8_t* first;
  std::size_t stride;
  std::uint32_t count;
  bool is_staged;
};

// Each instruction set defines `stage`, `fill`, `prepare` and the functions below.

// Computes the block `sums` from `a` and the columns that start at `weights`. It may fill some more
// columns of the buffer.
void sum_block(const McuRows& a, std::uint32_t depth, const std::int8_t* weights,
               const mcu::Sums& sums);
// Returns the sum of the inputs in one row of `a`.
std::int32_t sum_inputs(const McuRows& a, std::uint32_t row, std::uint32_t depth);
// DSP only: computes the results of a full strip for the job's channels, with no buffer of sums.
void store_pairs(const PairJob& job, std::int8_t* results);

// DSP only: turns the first row of the strip back into contiguous int8, at the strip's start.
void narrow_first_row(const McuProduct& product);

// Copies one column of weights from the layout `layout` into kMcuInt8, and returns their sum.
std::int32_t pack_column(const std::int8_t* from, const Layout& layout, std::int8_t* to);

}  // namespace ingot::kernels::matmul
