// PNG and JPEG files.
#pragma once

#include <optional>

#include "tools/files/convert.h"
#include "tools/files/pixel_scaling.h"

namespace ingot::tools {

enum class Resize : std::uint8_t {
  kStretch,
  kCrop,  // The middle, at the input's proportions.
  kPad,   // All of it, between black bars.
};

enum class Background : std::uint8_t { kWhite, kBlack };

struct ImageOptions {
  std::optional<Resize> resize;
  // Without a scale, the input gets the pixels as integers.
  StatedScaling scaling;
  // If unset, an input with an alpha channel gets the transparency, and any other gets white.
  std::optional<Background> background;
  bool is_bgr = false;

  bool operator==(const ImageOptions&) const = default;
};

bool is_image(std::span<const std::byte> file);

// Upright, and in the input's shape, whose channels may be first or last. It is float32 if there is
// a scale, and otherwise has unsigned integers.
Tensor parse_image(std::span<const std::byte> file, const TensorInfo& input,
                   const ImageOptions& options, Notes& notes);

}  // namespace ingot::tools
