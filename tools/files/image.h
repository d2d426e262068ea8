// PNG and JPEG files.
#pragma once

#include <optional>

#include "tools/files/convert.h"

namespace ingot::tools {

enum class Resize : std::uint8_t {
  kStretch,
  kCrop,  // The middle, at the input's proportions.
  kPad,   // All of it, between black bars.
};

struct ImageOptions {
  std::optional<Resize> resize;
  // A pixel p becomes (p - mean) * scale. Without a scale, the input must take bytes.
  std::vector<double> mean{0};
  std::vector<double> scale;
  bool is_bgr = false;

  bool operator==(const ImageOptions&) const = default;
};

bool is_image(std::span<const std::byte> file);

// Upright, and in this shape, whose channels may be first or last. It is float32 if there is a
// scale, and else uint8.
Tensor parse_image(std::span<const std::byte> file, const Shape& shape, const ImageOptions& options,
                   Notes& notes);

}  // namespace ingot::tools
