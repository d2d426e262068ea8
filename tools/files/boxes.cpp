// Recognises the outputs of the common detectors, and paints frames and labels.
#include "tools/files/boxes.h"

#include <cmath>
#include <cstdlib>

#include <stb/stb_easy_font.h>
#include <stb/stb_image_write.h>

#include <algorithm>
#include <cstring>
#include "host/error.h"

namespace ingot::tools {
namespace {

// Left, top, right, bottom in the input's pixels, then the score and the class.
using BoxRow = std::array<double, 6>;

std::vector<BoxRow> rows_in(std::span<const Tensor> outputs, const Picture& picture) {
  const auto ends_with = [&](std::int64_t extent) {
    return !outputs[0].shape.empty() && outputs[0].shape.back() == extent;
  };
  std::vector<std::vector<double>> numbers;
  for (const Tensor& output : outputs) numbers.push_back(output.numbers());
  const bool is_table = outputs.size() == 1 && ends_with(6);
  const auto has_each = [&](std::size_t i) { return 4 * numbers[i].size() == numbers[0].size(); };
  const bool is_ssd = outputs.size() == 4 && numbers[3].size() == 1;
  require(
      is_table || ((outputs.size() == 3 || is_ssd) && ends_with(4) && has_each(1) && has_each(2)),
      "--draw needs rows of x1, y1, x2, y2, score and class; or boxes, scores and classes; or the "
      "four outputs of TFLite_Detection_PostProcess in its order");
  std::vector<BoxRow> rows(numbers[0].size() / (is_table ? 6 : 4));
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const double* box = &numbers[0][i * (is_table ? 6 : 4)];
    const auto [height, width] = picture.input;
    if (is_table) {
      std::copy_n(box, 6, rows[i].begin());
    } else if (is_ssd) {
      rows[i] = {box[1] * width,  box[0] * height, box[3] * width,
                 box[2] * height, numbers[2][i],   numbers[1][i]};
    } else {
      const std::size_t scores = is_float(outputs[1].type) ? 1 : 2;
      rows[i] = {box[0], box[1], box[2], box[3], numbers[scores][i], numbers[3 - scores][i]};
    }
  }
  return rows;
}

using Colour = std::array<std::uint8_t, 3>;

// Fills the pixels from `top` and `left` to before `bottom` and `right`, as far as they exist.
void paint(Tensor& pixels, std::int64_t top, std::int64_t left, std::int64_t bottom,
           std::int64_t right, Colour colour) {
  for (std::int64_t y = std::max<std::int64_t>(top, 0); y < std::min(bottom, pixels.shape[0]);
       ++y) {
    for (std::int64_t x = std::max<std::int64_t>(left, 0); x < std::min(right, pixels.shape[1]);
         ++x)
      std::memcpy(&pixels.bytes[static_cast<std::size_t>(y * pixels.shape[1] + x) * 3],
                  colour.data(), 3);
  }
}

void write_label(Tensor& pixels, std::string text, std::int64_t bottom, std::int64_t left,
                 std::int64_t scale, Colour ground) {
  // The font has only printable ASCII.
  std::ranges::replace_if(text, [](char c) { return c < ' ' || c > '~'; }, '?');
  constexpr std::int64_t kLineHeight = 11;
  const std::int64_t top = std::max<std::int64_t>(bottom - kLineHeight * scale, 0);
  paint(pixels, top, left, top + kLineHeight * scale,
        left + (stb_easy_font_width(text.data()) + 2) * scale, ground);
  // The font gives each stroke as four corners of 16 bytes, which start with their x and y.
  std::vector<std::array<float, 16>> strokes(16 * text.size());
  const int count = stb_easy_font_print(1, 1, text.data(), nullptr, strokes.data(),
                                        static_cast<int>(strokes.size() * sizeof strokes[0]));
  for (const auto& stroke : std::span(strokes).first(static_cast<std::size_t>(count))) {
    const auto at = [&](std::size_t i) { return std::llround(stroke.at(i)) * scale; };
    paint(pixels, top + at(1), left + at(0), top + at(9), left + at(8), {0, 0, 0});
  }
}

}  // namespace

std::vector<Detection> find_boxes(std::span<const Tensor> outputs, const Picture& picture,
                                  std::span<const std::string> names) {
  const auto place = [&](std::size_t axis, double position) {
    const double share = position / picture.input.at(axis);
    const double pixel = std::lerp(picture.begin.at(axis), picture.end.at(axis), share);
    return std::llround(
        std::clamp(pixel, 0.0, static_cast<double>(picture.pixels.shape[axis] - 1)));
  };
  std::vector<Detection> boxes;
  for (const BoxRow& row : rows_in(outputs, picture)) {
    if (!std::ranges::all_of(row, [](double x) { return std::abs(x) < 1e9; }) || row[4] <= 0)
      continue;
    const std::int64_t kind = std::llround(row[5]);
    const bool is_named = kind >= 0 && kind < std::ssize(names);
    boxes.push_back(
        {{place(0, row[1]), place(0, row[3])},
         {place(1, row[0]), place(1, row[2])},
         row[4],
         kind,
         is_named ? names[static_cast<std::size_t>(kind)] : fmt::format("class {}", kind)});
  }
  return boxes;
}

Bytes draw_boxes(Picture picture, std::span<const Detection> boxes) {
  constexpr Colour kColours[] = {{255, 214, 0}, {0, 229, 255},  {255, 128, 255},
                                 {118, 255, 3}, {255, 145, 77}, {179, 170, 255}};
  Tensor& pixels = picture.pixels;
  const std::int64_t line = 1 + std::max(pixels.shape[0], pixels.shape[1]) / 600;
  // The best boxes come first, and are drawn last so that they are on top.
  for (auto box = boxes.rbegin(); box != boxes.rend(); ++box) {
    const Colour colour = kColours[static_cast<std::size_t>(box->kind) % std::size(kColours)];
    const auto [top, bottom] = box->rows;
    const auto [left, right] = box->columns;
    for (const std::int64_t y : {top, bottom + 1 - line})
      paint(pixels, y, left, y + line, right + 1, colour);
    for (const std::int64_t x : {left, right + 1 - line})
      paint(pixels, top, x, bottom + 1, x + line, colour);
    write_label(pixels, fmt::format("{} {:.2f}", box->label, box->score), top, left, line, colour);
  }
  Bytes file;
  const auto append = [](void* to, void* data, int size) {
    std::copy_n(static_cast<const std::byte*>(data), size,
                std::back_inserter(*static_cast<Bytes*>(to)));
  };
  const int is_written =
      stbi_write_png_to_func(append, &file, static_cast<int>(pixels.shape[1]),
                             static_cast<int>(pixels.shape[0]), 3, pixels.bytes.data(), 0);
  require(is_written != 0, "the picture is too large to write");
  return file;
}

}  // namespace ingot::tools
