// Implements --camera, which makes a plan take a camera's pixels in place of a model's image.
#pragma once

#include "compiler/import/options.h"
#include "compiler/ir/graph.h"

namespace ingot {

// Returns whether `image`, a shape of three or four axes, is channels-first (CHW) rather than
// channels-last (HWC). The shorter of the two candidate axes is taken to be the channels. Throws if
// both have an extent above four.
bool has_channels_first(const Shape& image);

// Converts channels-last unsigned integer `pixels` to float32, as (pixel - mean) * scale.
Value scale_pixels(Value pixels, const PixelScaling& scaling);

// Returns the largest [rows, columns] that fits within `room` and has the aspect ratio of `like`.
Shape largest_within(const Shape& room, const Shape& like);

// Gives `camera` the scaling that suits a float image which the model at once quantises to
// `quantized`, or checks the one that it has. Any note goes to `graph`.
void fit_scaling(CameraOptions& camera, const TensorType& quantized, Graph& graph);

// Adds an input of pixels to `graph`, and returns it converted into the image of type `image` that
// the model expects.
Value add_camera(Graph& graph, const std::string& name, const std::string& alias,
                 const TensorType& image, const CameraOptions& camera);

}  // namespace ingot
