// Reads a picture as the frame that a camera would deliver to a plan.
#pragma once

#include "host/front_ends.h"
#include "tools/files/image.h"

namespace ingot::tools {

// Returns the picture in the size and the pixel format of `camera`, whose port is `input`.
Tensor parse_frame(std::span<const std::byte> file, const TensorInfo& input,
                   const CameraFacts& camera, const ImageOptions& options, Notes& notes);

// Returns the picture, and where on it the model's image lies once the plan has converted the
// frame.
Picture locate_image(std::span<const std::byte> file, const TensorInfo& input,
                     const CameraFacts& camera, const ImageOptions& options);

}  // namespace ingot::tools
