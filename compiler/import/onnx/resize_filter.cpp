// Builds a resizing filter as a weighted sum of one gather for each tap.
#include "compiler/import/onnx/resize_filter.h"

#include <algorithm>
#include <cmath>
#include "compiler/ops/ops.h"

namespace ingot::onnx {
namespace {

// Returns the weight at `distance`: a triangle, or Keys' cubic convolution.
double filter_weight(const ResizeFilter& filter, double distance) {
  const double d = std::abs(distance) * filter.scale;
  const double a = filter.cubic_coefficient;
  if (!filter.is_cubic) return std::max(1 - d, 0.0);
  return d < 1 ? ((a + 2) * d - (a + 3)) * d * d + 1 : d < 2 ? a * (d - 1) * (d - 2) * (d - 2) : 0;
}

}  // namespace

Value filter_axis(Value x, std::size_t axis, const std::vector<float>& sources,
                  const ResizeFilter& filter) {
  const double radius = (filter.is_cubic ? 2 : 1) / double{filter.scale};
  require(2 * radius * static_cast<double>(sources.size() + 1) <= limits::kTableElements,
          "its filter is too large");
  const auto taps = static_cast<std::size_t>(std::ceil(2 * radius));
  const auto last = static_cast<double>(x->shape()[axis] - 1);
  std::vector<Shape> positions(taps);
  std::vector<std::vector<double>> weights(taps);
  for (const double source : sources) {
    double total = 0;
    for (std::size_t tap = 0; tap < taps; ++tap) {
      const double position = std::floor(source - radius) + 1 + static_cast<double>(tap);
      const bool is_dropped = filter.excludes_outside && (position < 0 || position > last);
      positions[tap].push_back(static_cast<std::int64_t>(std::clamp(position, 0.0, last)));
      total += weights[tap].emplace_back(is_dropped ? 0 : filter_weight(filter, position - source));
    }
    for (std::vector<double>& each : weights) each.back() /= total != 0 ? total : 1;
  }
  Shape along(x->rank() - axis, 1);
  along[0] = std::ssize(sources);
  Value sum = nullptr;
  for (std::size_t tap = 0; tap < taps; ++tap) {
    const Value factors =
        x->graph->add_constant(Tensor::from_numbers(Type::kFloat32, along, weights[tap]));
    const Value term = multiply(pick(x, axis, positions[tap]), factors);
    sum = sum != nullptr ? add(term, sum) : term;
  }
  return sum;
}

}  // namespace ingot::onnx
