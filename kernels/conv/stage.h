// Prepares a convolution's patches as the rows of the left matrix for the matmul micro-kernels.
// Patches that cannot be read in place are staged, which means copied to scratch with their
// padding.
#pragma once

#include "kernels/conv/blocking.h"
#include "kernels/conv/product.h"

namespace ingot::kernels::conv {

// Says how to copy image elements into scratch, and how to fill scratch with `padding`. A copy may
// widen the elements; `bytes` is the size of one element in scratch.
template <typename T>
struct Stager {
  std::size_t bytes;
  void (*copy)(const T* elements, std::size_t count, std::byte* staged);
  void (*fill)(T element, std::size_t count, std::byte* staged);
  T padding;
};

template <typename T>
class Stage {
 public:
  // `image` must point at the group's first channel.
  Stage(const Tile& tile, const T* image, const Stager<T>& stager, std::span<std::byte> scratch)
      : window_(*tile.p.window()),
        image_(image),
        inputs_(tile.p.inputs()),
        groups_(tile.p.groups()),
        channels_(inputs_ * groups_),
        stager_(stager),
        scratch_(scratch) {}

  // Splits `pixels` into rectangular blocks and calls `visit(first_pixel, patches)` for each. A
  // block is halved until its inputs can be read in place or fit in scratch.
  template <typename Visit>
  void for_each_block(Range pixels, Visit visit) const {
    for (std::uint32_t most = matmul::kRowBlock; pixels.size() != 0;) {
      const Rectangle block = first_rectangle(window_, pixels, most);
      const Span rows(window_.rows(), block.rows);
      const Span columns(window_.columns(), block.columns, true);
      const bool stays = can_stay(rows, columns);
      if (!stays && (Count(rows.size()) * columns.size() * inputs_ * stager_.bytes).value() >
                        scratch_.size()) {
        most = block.pixels.size() / 2;
        continue;
      }
      matmul::Rows patches = stays ? in_place(block, rows, columns) : copy(block, rows, columns);
      patches.count = block.pixels.size();
      patches.per_line = block.columns.size();
      patches.depth = window_.columns().taps() * static_cast<std::uint32_t>(inputs_);
      patches.segments = window_.rows().taps();
      visit(pixels.begin, patches);
      pixels.begin = block.pixels.end;
    }
  }

 private:
  bool can_stay(const Span& rows, const Span& columns) const {
    return stager_.bytes == sizeof(T) && lies_in_place(window_, groups_, rows, columns);
  }

  const T* line_of(const Rectangle& block, std::uint32_t y) const {
    return image_ + (std::size_t{block.image} * window_.rows().input() + y) *
                        window_.columns().input() * channels_;
  }

  matmul::Rows in_place(const Rectangle& block, const Span& rows, const Span& columns) const {
    const std::size_t line_bytes = window_.columns().input() * channels_ * sizeof(T);
    return {.first = reinterpret_cast<const std::byte*>(line_of(block, rows.source(0)) +
                                                        columns.source(0) * channels_),
            .stride = window_.columns().stride() * channels_ * sizeof(T),
            .segment_stride = window_.rows().dilation() * line_bytes,
            .line_stride = window_.rows().stride() * line_bytes};
  }

  matmul::Rows copy(const Rectangle& block, const Span& rows, const Span& columns) const {
    const std::size_t pixel_bytes = inputs_ * stager_.bytes;
    const auto width = static_cast<std::size_t>(columns.size());
    for (std::uint32_t y = 0; y < rows.size(); ++y) {
      std::byte* line = &scratch_[y * width * pixel_bytes];
      if (rows.source(y) < window_.rows().input()) {
        copy_line(line_of(block, rows.source(y)), columns, line);
      } else {
        stager_.fill(stager_.padding, width * inputs_, line);
      }
    }
    return {.first = scratch_.data(),
            .stride = columns.output_step() * pixel_bytes,
            .segment_stride = rows.tap_step() * width * pixel_bytes,
            .line_stride = rows.output_step() * width * pixel_bytes};
  }

  void copy_line(const T* from, const Span& columns, std::byte* to) const {
    const bool has_runs = columns.is_in_order() && inputs_ == channels_;
    const Range inside = has_runs ? columns.inside() : Range{};
    const auto width = static_cast<std::uint32_t>(columns.size());
    for (std::uint32_t x = 0; x < width;) {
      const std::uint32_t end = !has_runs          ? x + 1
                                : x < inside.begin ? inside.begin
                                : x < inside.end   ? inside.end
                                                   : width;
      const std::size_t count = (end - x) * inputs_;
      if (columns.source(x) < window_.columns().input()) {
        stager_.copy(from + columns.source(x) * channels_, count, to);
      } else {
        stager_.fill(stager_.padding, count, to);
      }
      to += count * stager_.bytes;
      x = end;
    }
  }

  const fb::Window& window_;
  const T* image_;
  std::size_t inputs_;
  std::size_t groups_;
  std::size_t channels_;
  Stager<T> stager_;
  std::span<std::byte> scratch_;
};

}  // namespace ingot::kernels::conv
