// The scratch of the SIMD variants. They read patches where they lie, in the image or in a padded
// copy of a few rows of it.
#pragma once

#include "kernels/layout/window.h"
#include "kernels/matmul/blocking.h"

namespace ingot::kernels::conv {

// Whether the patches of these rows and columns can be read from the image with no copy. They must
// have no padding, and each row of a patch must be contiguous.
inline bool lies_in_place(const fb::Window& window, std::size_t groups, const Span& rows,
                          const Span& columns) {
  return !rows.has_padding() && !columns.has_padding() &&
         (window.columns().taps() == 1 || (window.columns().dilation() == 1 && groups == 1));
}

// For so many output pixels from the start of a row on. Each has `pixel_bytes` in its group.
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
