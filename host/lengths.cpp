// Derives a plan's lengths from its inputs' shapes, and says what is wrong with those that misfit.
#include "host/lengths.h"

#include <fmt/ranges.h>

#include "host/error.h"
#include "host/print.h"

namespace ingot {

bool has_fixed_axes_of(const TensorInfo& port, const Shape& shape) {
  if (shape.size() != port.shape.size()) return false;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    if (length_number(port, axis) == 0 && shape[axis] != port.shape[axis]) return false;
  }
  return true;
}

std::vector<std::uint32_t> lengths_of(const Plan& plan, std::span<const Tensor> inputs) {
  std::vector<std::uint32_t> lengths(plan.length_count());
  std::vector<std::string> setters(lengths.size());
  for (std::size_t i = 0; i < plan.input_count() && !lengths.empty(); ++i) {
    const TensorInfo port = plan.input(i);
    const std::string name = fmt::format("input '{}'", printable(port.name));
    require(has_fixed_axes_of(port, inputs[i].shape), "{} is {}, and the plan needs {}", name,
            to_string(inputs[i].shape), describe_shape(port));
    for (std::size_t axis = 0; axis < port.shape.size(); ++axis) {
      const std::size_t number = length_number(port, axis);
      if (number == 0 || number > lengths.size()) continue;
      const LengthInfo length = plan.length(number - 1);
      const std::int64_t extent = inputs[i].shape[axis];
      require(extent >= length.least && extent <= length.most,
              "axis {} of {} has a length of {}, and the plan takes {} to {}", axis, name, extent,
              length.least, length.most);
      std::string& setter = setters[number - 1];
      require(setter.empty() || extent == lengths[number - 1], "'{}' is {} in {}, but {} in {}",
              printable(length.name), lengths[number - 1], setter, extent, name);
      lengths[number - 1] = static_cast<std::uint32_t>(extent);
      setter = name;
    }
  }
  return lengths;
}

std::string describe_shape(const TensorInfo& port) {
  std::vector<std::string> extents;
  extents.reserve(port.shape.size());
  for (std::size_t axis = 0; axis < port.shape.size(); ++axis)
    extents.push_back(
        fmt::format("{}{}", length_number(port, axis) != 0 ? ".." : "", port.shape[axis]));
  return fmt::format("[{}]", fmt::join(extents, ", "));
}

}  // namespace ingot
