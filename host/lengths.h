// Relates the shapes of a run's inputs to the bounded axes of a plan.
#pragma once

#include <ingot/plan.h>

#include <span>
#include <string>
#include <vector>

#include "host/tensor.h"

namespace ingot {

// Returns the number that `fb::Port::lengths` has for `axis` of `port`, which is 0 if it is fixed.
inline std::size_t length_number(const TensorInfo& port, std::size_t axis) {
  return axis < port.lengths.size() ? port.lengths[axis] : 0;
}

// Returns whether `shape` is that of `port`, apart from the extents of its bounded axes.
bool has_fixed_axes_of(const TensorInfo& port, const Shape& shape);

// Returns the value of each of the plan's lengths for these inputs. Throws if a length is beyond
// its bounds, or if two axes with the same length differ.
std::vector<std::uint32_t> lengths_of(const Plan& plan, std::span<const Tensor> inputs);

// Returns the port's shape as in "[1, ..64, 32]", where an extent after two dots is a bound.
std::string describe_shape(const TensorInfo& port);

}  // namespace ingot
