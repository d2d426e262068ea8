// How a step's work splits into rows, so that "compiler/memory/chain.h" can run it in bands. A row
// is one of an image, or whatever else comes first in a tensor: steps meet only through bytes.
#pragma once

#include <ingot/kernel.h>
#include <ingot/type.h>

#include <algorithm>
#include <functional>
#include <optional>

#include "host/bytes.h"

namespace ingot {

// The bytes of an operand that one row touches. Within its image they are the `extent` from
// `origin + row * row_stride` on, as far as those lie from 0 to `limit`.
struct RowSpan {
  std::int64_t extent = 0;
  std::int64_t row_stride = 0;
  std::int64_t image_stride = 0;
  std::int64_t origin = 0;
  std::int64_t limit = INT64_MAX;
  // A row that lies wholly outside still has so many of the nearest, since no operand is empty.
  std::int64_t least = 0;

  // Rows of so many bytes, one after another.
  static RowSpan dense(std::int64_t row_bytes, std::int64_t rows) {
    return {row_bytes, row_bytes, row_bytes * rows};
  }
};

struct Rows {
  // An accumulating step reads its rows into totals, and writes its output after the last.
  struct Accumulation {
    const Kernel* kernel;
    Type type;
    std::size_t bytes;
  };
  static constexpr std::size_t kTotalsInput = 3;

  std::uint32_t images = 1;
  std::uint32_t per_image = 1;
  // Absent for an input that every row may read all of.
  std::array<std::optional<RowSpan>, kMaxInputs> inputs;
  RowSpan output;
  // The rows of each image in which it does anything, if it writes only some of its output's.
  std::optional<Range> active;
  // For a band of one image's rows. Its operands begin with the first bytes that those touch.
  std::function<Bytes(Range rows)> params;
  // For a band of so many rows, if the step has scratch.
  std::function<std::uint64_t(std::uint32_t rows)> scratch_bytes;
  std::optional<Accumulation> accumulation;

  // Here rows are counted through all of the images.
  std::uint32_t count() const { return images * per_image; }
  std::size_t begin(const RowSpan& span, std::uint32_t row) const {
    return at(span, row, 0, 0, span.limit - span.least);
  }
  std::size_t end(const RowSpan& span, std::uint32_t row) const {
    return at(span, row, span.extent, span.least, span.limit);
  }

 private:
  std::size_t at(const RowSpan& span, std::uint32_t row, std::int64_t past, std::int64_t low,
                 std::int64_t high) const {
    const std::int64_t within = span.origin + row % per_image * span.row_stride + past;
    return static_cast<std::size_t>(row / per_image * span.image_stride +
                                    std::clamp(within, low, high));
  }
};

}  // namespace ingot
