#pragma once

#include "compiler/import/options.h"
#include "compiler/ir/graph.h"

namespace ingot {

// Whether an image of three or four axes has its channels before its rows. Throws if neither end
// has one to four.
bool has_channels_first(const Shape& image);

// From unsigned integers with the channels last to float32.
Value scale_pixels(Value pixels, const PixelScaling& scaling);

// Adds an input of pixels, and returns the float image of type `image` that they stand for.
Value add_camera(Graph& graph, const std::string& name, const std::string& alias,
                 const TensorType& image, const PixelScaling& scaling);

}  // namespace ingot
