// Computes dense and broadcast strides, and merges the axes of a loop nest.
#include "compiler/program/strides.h"

#include <array>

#include "host/error.h"
#include "kernels/layout/walk.h"

namespace ingot {

Shape dense_strides(const Shape& shape) {
  Shape strides(shape.size(), 1);
  for (std::size_t axis = shape.size(); axis-- > 1;)
    strides[axis - 1] = strides[axis] * shape[axis];
  return strides;
}

Shape broadcast_strides(const Shape& shape, std::size_t rank) {
  Shape strides = dense_strides(shape);
  for (std::size_t axis = 0; axis < shape.size(); ++axis)
    strides[axis] = shape[axis] == 1 ? 0 : strides[axis];
  strides.insert(strides.begin(), rank - shape.size(), 0);
  return strides;
}

std::vector<fb::Axis> walk_over(const Shape& shape, const std::vector<Shape>& strides) {
  std::vector<fb::Axis> axes;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis] == 1) continue;
    Offsets inner{};
    bool merges = !axes.empty();
    for (std::size_t i = 0; i < strides.size(); ++i) {
      inner.at(i) = static_cast<std::int32_t>(strides[i][axis]);
      merges = merges && strides_of(axes.back())[i] == strides[i][axis] * shape[axis];
    }
    auto count = static_cast<std::uint32_t>(shape[axis]);
    if (merges) {
      count *= axes.back().count();
      axes.pop_back();
    }
    axes.emplace_back(count, inner[0], inner[1], inner[2]);
  }
  if (axes.empty()) axes.emplace_back(1, 0, 0, 0);
  require(axes.size() <= kMaxRank, "it moves through {} independent axes; the most is {}",
          axes.size(), kMaxRank);
  return axes;
}

}  // namespace ingot
