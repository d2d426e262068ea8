// The interface of the SIMD matrix micro-kernels. They see only sizes, pointers and strides, and
// know nothing of steps or tensors.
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

// Describes where the rows of A are in memory, so that a convolution can read image patches in
// place. The `count` rows are grouped in lines of `per_line` rows. Lines start `line_stride` apart,
// and the rows in a line start `stride` apart. Each row consists of `segments` runs of consecutive
// elements, which start `segment_stride` apart. All strides are in bytes.
struct Rows {
  const std::byte* first;
  std::uint32_t count;
  std::size_t stride;
  std::uint32_t depth;  // The number of elements in one segment.
  std::uint32_t segments = 1;
  std::size_t segment_stride = 0;
  std::uint32_t per_line = UINT32_MAX;
  std::size_t line_stride = 0;
};

// Iterates over the rows that a `Rows` describes. `take` returns pointers to the next `kCount`
// rows.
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

// The arguments of a float32 micro-kernel, which computes C = clamp(bias + addend + A * B) and adds
// the terms in that order. The strides of B and C are in elements.
struct FloatBlock {
  Rows a;
  std::uint32_t columns;

  // B is stored as row-major panels of `b_width` columns. Either `b_width` and `b_column` are both
  // multiples of the number of SIMD lanes, or the block is contained in one panel.
  const float* b;          // Points to the block's first row, in its first panel.
  std::uint32_t b_column;  // The block's first column within that panel.
  std::uint32_t b_width;
  std::size_t b_panel_stride;
  // The micro-kernel may prefetch panels of B up to this address.
  const float* b_end;

  // `bias` and `addend` may each be null. `addend` has the same stride as C, and may be C itself.
  const float* bias;
  const float* addend;

  float* c;
  std::size_t c_stride;
  float min;
  float max;
};

struct FloatLoops {
  // The panel width of B, in columns, with which these loops are fastest.
  std::uint32_t width;
  // Computes one block of a product. The block's A should fit in the second-level cache.
  void (*multiply)(const FloatBlock& block);
  // Writes to `results` the dot products of `x` with `count` consecutive vectors, each of `depth`
  // elements.
  void (*dot)(const float* x, const float* vectors, std::uint32_t count, std::uint32_t depth,
              float* results);
};
INGOT_VARIANTS(FloatLoops, float_loops_for)

// The arguments of an int8 micro-kernel, which computes C = requantize(A * (B - b_zero_point) +
// bias).
struct Int8Block {
  // The inputs, in the type that `Int8Loops::stage` writes. The length of a segment must be a
  // multiple of the packing's group of rows, `1 << depth_log2`.
  Rows a;
  std::uint32_t columns;

  const std::int8_t* b;  // Points to the start of a panel.
  std::int32_t b_zero_point;
  bool b_is_symmetric;       // True if no weight is -128.
  const std::int32_t* bias;  // May be null.

  std::int8_t* c;
  std::size_t c_stride;
  const Requantizer* requantizer;
  std::uint32_t first_channel;
  // If this is not null, the raw int32 sums are written here, and nothing is written to `c`.
  std::int32_t* sums = nullptr;
};

struct Int8Loops {
  // The weight packing that these loops read, as listed in variants.h. If its `staged_bytes` is 1,
  // the loops can read inputs in place, without `stage`.
  Packing packing;
  // `stage` copies `count` inputs to scratch, converted to the type that the multiply instructions
  // need. `stage_copies` writes `count` copies of one input in that type.
  void (*stage)(const std::int8_t* inputs, std::size_t count, std::byte* staged);
  void (*stage_copies)(std::int8_t input, std::size_t count, std::byte* staged);
  void (*multiply)(const Int8Block& block);
};
INGOT_VARIANTS_OF(INGOT_FOR_EACH_DOT, Int8Loops, int8_loops_for)

// Returns the best int8 loops on `isa` for a product with the given `columns` and `depth`. A small
// depth uses the dot-product loops instead of i8mm, whose shuffles would cost more than they save.
inline const Int8Loops* int8_loops_for(Isa isa, std::uint32_t columns, std::uint32_t depth) {
  return int8_loops_for(isa == Isa::kNeonI8mm && depth < 96 ? Isa::kNeonDot
                                                            : isa_for_width(isa, 2 * columns - 1));
}

}  // namespace ingot::kernels::matmul
