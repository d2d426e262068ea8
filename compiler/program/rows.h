// Describes how a step's work splits into rows, so that compiler/memory/chain.h can run the step in
// bands. A band is a range of consecutive rows. A row is a row of an image, or a position along the
// leading axis of any other tensor. Steps need not agree on what a row is, because the planner
// relates them only through byte ranges.
#pragma once

#include <ingot/kernel.h>
#include <ingot/type.h>

#include <algorithm>
#include <functional>
#include <optional>

#include "host/bytes.h"

namespace ingot {

// The bytes of an operand that one row of a step touches. Relative to the start of the row's image,
// they are the `extent` bytes from `origin + row * row_stride`, clipped to the range [0, limit).
struct RowSpan {
  std::int64_t extent = 0;
  std::int64_t row_stride = 0;
  std::int64_t image_stride = 0;
  std::int64_t origin = 0;
  std::int64_t limit = INT64_MAX;
  // The fewest bytes that a row reads. An output row whose window lies entirely in the padding
  // needs no input, but an operand may not be empty. Such a row gets this many bytes from the
  // nearest edge of the image.
  std::int64_t least = 0;

  // Returns the span for images of `rows` contiguous rows, each `row_bytes` long.
  static RowSpan dense(std::int64_t row_bytes, std::int64_t rows) {
    return {row_bytes, row_bytes, row_bytes * rows};
  }
};

struct Rows {
  // Describes a reduction that runs in bands. Each band adds its rows to a buffer of running
  // totals, and only the last band writes the real output. `type` and `bytes` describe the totals.
  struct Accumulation {
    const Kernel* kernel;
    Type type;
    std::size_t bytes;
  };
  static constexpr std::size_t kTotalsInput = 3;

  std::uint32_t images = 1;
  std::uint32_t per_image = 1;
  // The bytes that a row reads from each input. An entry is absent if any row may read the whole
  // input, as with weights.
  std::array<std::optional<RowSpan>, kMaxInputs> inputs;
  RowSpan output;
  // If the step writes only some rows of its output: the rows of each image that it writes.
  std::optional<Range> active;
  // Returns the kernel's parameter block for a band of rows within one image. The block assumes
  // that each operand starts at the first byte that the band touches.
  std::function<Bytes(Range rows)> params;
  // Returns the scratch size for a band of `rows` rows. It is unset if the step has no scratch.
  std::function<std::uint64_t(std::uint32_t rows)> scratch_bytes;
  std::optional<Accumulation> accumulation;

  // In the next three functions, rows are numbered consecutively through all the images.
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
