// The matrix micro-kernels: sizes, pointers and strides, and nothing of steps or tensors.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <utility>

#include "kernels/layout/packing.h"
#include "kernels/math/requantize.h"
#include "kernels/matmul/packings.h"
#include "kernels/simd/dispatch.h"

namespace ingot::kernels::matmul {

// The rows of A, which may be the patches of an image where they lie. They come in lines, and each
// is in some segments of consecutive elements. Strides count bytes.
struct Rows {
  const std::byte* first;
  std::uint32_t count;
  std::size_t stride;
  std::uint32_t depth;  // The elements of a segment.
  std::uint32_t segments = 1;
  std::size_t segment_stride = 0;
  std::uint32_t per_line = UINT32_MAX;
  std::size_t line_stride = 0;
};

// Gives the rows in turn.
template <typename T>
class RowCursor {
 public:
  explicit RowCursor(const Rows& rows) : rows_(&rows), row_(rows.first), left_(rows.per_line) {}

  template <std::uint32_t kCount>
  [[gnu::always_inline]] std::array<const T*, kCount> take() {
    std::array<const T*, kCount> taken;
    const bool is_in_one_line = left_ > kCount;
    if (is_in_one_line) [[likely]] {
      left_ -= kCount;
#pragma GCC unroll 8
      for (const T*& row : taken)
        row = reinterpret_cast<const T*>(std::exchange(row_, row_ + rows_->stride));
      return taken;
    }
#pragma GCC unroll 8
    for (const T*& row : taken) {
      row = reinterpret_cast<const T*>(std::exchange(row_, row_ + rows_->stride));
      if (--left_ != 0) continue;
      left_ = rows_->per_line;
      row_ += static_cast<std::ptrdiff_t>(rows_->line_stride - left_ * rows_->stride);
    }
    return taken;
  }

 private:
  const Rows* rows_;
  const std::byte* row_;
  std::uint32_t left_;
};

// C = clamp(bias + addend + A B), summed in that order. Strides count elements.
struct FloatBlock {
  Rows a;
  std::uint32_t columns;

  // Row-major panels. Either their width is a multiple of the lanes and so is `b_column`, or the
  // block lies in one panel.
  const float* b;          // The block's first row in its first panel.
  std::uint32_t b_column;  // The block's first column in that panel.
  std::uint32_t b_width;
  std::size_t b_panel_stride;
  // Panels up to here are fetched ahead of their use.
  const float* b_end;

  // Either may be null. The addend has C's stride, and may be C.
  const float* bias;
  const float* addend;

  float* c;
  std::size_t c_stride;
  float min;
  float max;
};

struct FloatLoops {
  // The panels that it is fastest with.
  std::uint32_t width;
  // For an A that fits the second-level cache.
  void (*multiply)(const FloatBlock& block);
  // The dot products of `x` with `count` consecutive vectors, each of `depth` elements.
  void (*dot)(const float* x, const float* vectors, std::uint32_t count, std::uint32_t depth,
              float* results);
};
INGOT_VARIANTS(FloatLoops, float_loops_for)

// C = requantize(A (B - b_zero_point) + bias).
struct Int8Block {
  Rows a;  // Of staged inputs. A segment is whole groups of B's rows.
  std::uint32_t columns;

  const std::int8_t* b;  // At the start of a panel.
  std::int32_t b_zero_point;
  bool b_is_symmetric;       // No weight is -128.
  const std::int32_t* bias;  // May be null.

  std::int8_t* c;
  std::size_t c_stride;
  const Requantizer* requantizer;
  std::uint32_t first_channel;
  // If set, this takes the place of C, and gets the sums as they are.
  std::int32_t* sums = nullptr;
};

struct Int8Loops {
  // That of its row in variants.h. Inputs that would stay one byte need no staging.
  Packing packing;
  // Copies inputs to scratch, in the type that the instructions want.
  void (*stage)(const std::int8_t* inputs, std::size_t count, std::byte* staged);
  void (*stage_copies)(std::int8_t input, std::size_t count, std::byte* staged);
  void (*multiply)(const Int8Block& block);
};
INGOT_VARIANTS_OF(INGOT_FOR_EACH_DOT, Int8Loops, int8_loops_for)

// For a product of so many columns and terms. Short sums do not repay the shuffles of i8mm.
inline const Int8Loops* int8_loops_for(Isa isa, std::uint32_t columns, std::uint32_t depth) {
  return int8_loops_for(isa == Isa::kNeonI8mm && depth < 96 ? Isa::kNeonDot
                                                            : fitted(isa, 2 * columns - 1));
}

}  // namespace ingot::kernels::matmul
