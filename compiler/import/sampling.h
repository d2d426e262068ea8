// Samples images at coordinates that a run computes, as for warps and regions of interest.
#pragma once

#include "compiler/ir/graph.h"
#include "compiler/ops/functions.h"

namespace ingot {

struct Sampling {
  enum class Filter : std::uint8_t { kNearest, kLinear, kCubic };
  // What lies outside the image: zeros, the nearest pixel, or the image mirrored at the centres or
  // at the outer edges of its outermost pixels.
  enum class Outside : std::uint8_t { kZero, kNearest, kMirroredAtCentre, kMirroredAtEdge };

  Filter filter = Filter::kLinear;
  Outside outside = Outside::kZero;
  // How the weighted pixels under the filter are combined.
  Function combine = fn::kAdd;
  // If set, these int32 values say which image of the batch each point samples, and the points have
  // a first axis of extent 1. Otherwise their first axis is the batch.
  Value images = nullptr;
};

// Samples the float32 images `x` [batch, extents..., channels]. `coordinates` has a tensor for each
// of the extents, in which whole numbers are the centres of pixels. Those tensors broadcast to the
// shape of the points, and the result has that shape followed by the channels.
Value sample(Value x, const Values& coordinates, const Sampling& how);

// Returns whether each element of `x` is from `low` to `high`.
Value is_between(Value x, double low, double high);

// Returns the float32 constant [0, 1, ..., count - 1], followed by `later_axes` axes of extent 1.
Value pixel_positions(Graph& graph, std::int64_t count, std::size_t later_axes = 0);

}  // namespace ingot
