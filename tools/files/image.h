// Reads a PNG or JPEG file as a tensor for a plan's input.
#pragma once

#include <optional>

#include <array>
#include "tools/files/convert.h"
#include "tools/files/pixel_scaling.h"

namespace ingot::tools {

enum class Background : std::uint8_t { kWhite, kBlack };

struct ImageOptions {
  std::optional<Fit> resize;
  // The mean and scale to apply. If no scale is given, the input gets the raw integer pixels.
  StatedScaling scaling;
  // The colour behind transparent pixels. If it is unset, an input with an alpha channel keeps the
  // transparency, and any other input gets a white background.
  std::optional<Background> background;
  bool is_bgr = false;

  bool operator==(const ImageOptions&) const = default;
};

bool is_image(std::span<const std::byte> file);

// Decodes an image, turns it upright by its EXIF orientation, and returns it in the shape of
// `input`, whose channels may be first or last. The result is float32 if `options` has a scale, and
// otherwise holds unsigned integers.
Tensor parse_image(std::span<const std::byte> file, const TensorInfo& input,
                   const ImageOptions& options, Notes& notes);

// An image at its own size, and where on it a model's input lies.
struct Picture {
  Tensor pixels;  // uint8 [rows, columns, 3], turned upright.
  // These have an entry for the rows and one for the columns: the extent of the input, and the
  // position in the picture's pixels of the input's first edge and of its last.
  std::array<double, 2> input;
  std::array<double, 2> begin;
  std::array<double, 2> end;
};
Picture parse_picture(std::span<const std::byte> file, const TensorInfo& input,
                      const ImageOptions& options);

}  // namespace ingot::tools
