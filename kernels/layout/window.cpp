// Validates sliding windows, and divides their output pixels into stretches and rectangles.
#include "kernels/layout/window.h"

#include <algorithm>

#include "base/rounding.h"

namespace ingot {
namespace {

bool is_valid(const fb::Sweep& s) {
  const Count reach = Count(s.output() - 1) * s.stride() + Count(s.taps() - 1) * s.dilation();
  return std::min({s.input(), s.output(), s.taps(), s.stride(), s.dilation()}) >= 1 &&
         reach.value() <= INT32_MAX && (Count(s.before()) + s.input()).value() <= INT32_MAX;
}

// Returns the input position that tap `tap` of output `output` reads. The tap must be inside the
// image, not in the padding.
std::size_t position(const fb::Sweep& s, std::uint32_t output, std::uint32_t tap) {
  return output * s.stride() + tap * s.dilation() - s.before();
}

}  // namespace

bool is_valid(const fb::Window& window) {
  return is_valid(window.rows()) && is_valid(window.columns()) &&
         count_taps(window).value() <= INT32_MAX;
}

bool measure_window(const fb::Window& window, Count inputs, Count outputs,
                    std::uint8_t element_bytes, Footprint& footprint) {
  footprint.inputs[0] = {input_pixels(window) * inputs, element_bytes};
  footprint.output = {output_pixels(window) * outputs, element_bytes};
  footprint.work = footprint.output.elements * count_taps(window);
  return is_valid(window);
}

Count input_pixels(const fb::Window& window) {
  return Count(window.batch()) * window.rows().input() * window.columns().input();
}

Count output_pixels(const fb::Window& window) {
  return Count(window.batch()) * window.rows().output() * window.columns().output();
}

Count count_taps(const fb::Window& window) {
  return Count(window.rows().taps()) * window.columns().taps();
}

Range taps_within(const fb::Sweep& sweep, std::uint32_t output, std::uint32_t before,
                  std::uint32_t after) {
  // The positions here are measured from the start of the padding, so none is negative.
  const std::uint32_t first = output * sweep.stride();
  const auto taps_below = [&](std::uint32_t limit) {
    const std::uint32_t room = limit > first ? limit - first : 0;
    // A Cortex-M0 divides in software.
    return std::min(sweep.taps(), sweep.dilation() == 1 ? room : divide_up(room, sweep.dilation()));
  };
  return {taps_below(sweep.before() - before), taps_below(sweep.before() + sweep.input() + after)};
}

Stretch first_stretch(const fb::Window& window, std::uint32_t channels, Range pixels) {
  const fb::Sweep& rows = window.rows();
  const fb::Sweep& columns = window.columns();
  const std::uint32_t line = pixels.begin / columns.output();
  const std::uint32_t column = pixels.begin % columns.output();
  const std::uint32_t row = line % rows.output();
  const std::size_t row_elements = std::size_t{columns.input()} * channels;
  Stretch stretch{.pixels = {pixels.begin, pixels.begin + 1},
                  .row = row,
                  .column = column,
                  .tap_rows = taps_within(rows, row),
                  .tap_columns = taps_within(columns, column),
                  .origin = 0,
                  .row_step = row_elements * rows.dilation(),
                  .column_step = std::size_t{channels} * columns.dilation(),
                  .pixel_step = std::size_t{channels} * columns.stride()};
  if (stretch.taps() == 0) return stretch;

  const std::size_t first_row = std::size_t{line / rows.output()} * rows.input();
  stretch.origin = (first_row + position(rows, row, stretch.tap_rows.begin)) * row_elements +
                   position(columns, column, stretch.tap_columns.begin) * channels;
  if (stretch.tap_columns.size() == columns.taps()) {
    const auto room = static_cast<std::uint32_t>(columns.input() - 1 -
                                                 position(columns, column, columns.taps() - 1));
    stretch.pixels.end = pixels.begin + std::min({room / columns.stride() + 1,
                                                  columns.output() - column, pixels.size()});
  }
  return stretch;
}

Rectangle first_rectangle(const fb::Window& window, Range pixels, std::uint32_t most) {
  const std::uint32_t width = window.columns().output();
  const std::uint32_t height = window.rows().output();
  const std::uint32_t line = pixels.begin / width;
  const std::uint32_t column = pixels.begin - line * width;
  const std::uint32_t image = line / height;
  const std::uint32_t row = line - image * height;
  // Returns a size of at most `limit` that splits `all` into nearly equal pieces, so that the last
  // piece is not tiny.
  const auto piece = [](std::uint32_t all, std::uint32_t limit) {
    return divide_up(all, divide_up(all, limit));
  };
  const bool has_whole_rows = column == 0 && std::min(most, pixels.size()) >= width;
  const std::uint32_t rows =
      has_whole_rows ? piece(std::min(height - row, pixels.size() / width), most / width) : 1;
  const std::uint32_t columns = piece(std::min(width - column, pixels.size()), most);
  return {{pixels.begin, pixels.begin + rows * columns},
          image,
          {row, row + rows},
          {column, column + columns}};
}

}  // namespace ingot
