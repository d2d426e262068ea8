// Sizes the scratch of convolution's SIMD variants. These variants use no im2col buffer. They read
// each patch (the inputs under the window) directly from the image, or from a padded copy of a few
// image rows in scratch.
#pragma once

#include "kernels/layout/window.h"
#include "kernels/matmul/blocking.h"

namespace ingot::kernels::conv {

// Returns whether the patches that cover `rows` and `columns` can be read directly from the image,
// with no copy. That requires that no patch includes padding, and that each row of a patch is
// contiguous in memory.
inline bool lies_in_place(const fb::Window& window, std::size_t groups, const Span& rows,
                          const Span& columns) {
  return !rows.has_padding() && !columns.has_padding() &&
         (window.columns().taps() == 1 || (window.columns().dilation() == 1 && groups == 1));
}

// Returns the scratch bytes for a padded copy of the inputs that one block of output pixels reads.
// The block starts at the beginning of an output row, and has at most `pixels` and at most
// `kRowBlock` pixels. `pixel_bytes` is the size of one group's channels in one input pixel.
inline std::uint64_t copy_bytes(const fb::Window& window, std::uint32_t pixels,
                                std::uint64_t pixel_bytes) {
  const std::uint32_t columns = std::min({pixels, matmul::kRowBlock, window.columns().output()});
  const std::uint32_t rows =
      std::min(std::min(pixels, matmul::kRowBlock) / columns, window.rows().output());
  const Count bytes = Count(Span(window.rows(), {0, rows}).size()) *
                      Span(window.columns(), {0, columns}, true).size() * pixel_bytes;
  return round_up<std::uint64_t>(std::min<std::uint64_t>(bytes.value(), UINT32_MAX), kAlignment);
}

}  // namespace ingot::kernels::conv
