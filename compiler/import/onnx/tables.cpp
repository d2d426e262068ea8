// Imports the ONNX operators that generate tables from a formula, such as window functions.
// Constant folding evaluates `cos`, `exp` and `log` with Ingot's own kernels, so the plan does not
// depend on the host's maths library.
#include <algorithm>
#include <numbers>

#include "compiler/import/onnx/operators.h"
#include "compiler/import/onnx/tensors.h"

namespace ingot::onnx {
namespace {

// Returns a float32 constant with the `count` elements first, first + step, first + 2 * step, ...
Value ramp(Graph& graph, std::int64_t count, double first, double step) {
  std::vector<double> numbers = positions(graph, count)->tensor().numbers();
  for (double& number : numbers) {
    number *= step;
    number += first;
  }
  return graph.add_constant(Tensor::from_numbers(Type::kFloat32, {count}, numbers));
}

Value as_asked(Call& call, Value x) {
  return cast(x, type_from_code(call.integer("output_datatype", 1)));
}

// Returns the window whose element n is the sum over k of factors[k] * cos(2 pi k n / period). The
// sum is rounded to float32 only once, so that a peak of 1 is still 1 after a cast to an integer.
Value cosine_window(Call& call, std::initializer_list<double> factors) {
  const std::int64_t size = call.whole_number(0);
  const auto period = static_cast<double>(call.flag("periodic", true) ? size : size - 1);
  std::vector<double> sums;
  for (double harmonic = 0; const double factor : factors) {
    const Value angles = ramp(call.graph(), size, 0, 2 * std::numbers::pi * harmonic++ / period);
    const std::vector<double> cosines = elementwise(fn::kCos, {angles})->tensor().numbers();
    sums.resize(cosines.size());
    for (std::size_t i = 0; i < sums.size(); ++i) sums[i] += factor * cosines[i];
  }
  return as_asked(call,
                  call.graph().add_constant(Tensor::from_numbers(Type::kFloat32, {size}, sums)));
}

Outputs hamming_window(Call& call) {
  if (call.opset() < 29) return cosine_window(call, {25.0 / 46, -21.0 / 46});
  return cosine_window(call, {call.real("alpha", 0.54F), -call.real("beta", 0.46F)});
}

Outputs mel_weights(Call& call) {
  const std::int64_t bands = call.whole_number(0);
  const std::int64_t length = call.whole_number(1);
  const std::int64_t bins = length / 2 + 1;
  require(bands >= 1 && length >= 1 && count_elements(Shape{bins, bands}) <= 1 << 24,
          "{} bands of a transform of {} are out of range", bands, length);
  // The edges of the mel bands are evenly spaced in log(1 + hertz / 700).
  const auto pitch = [&](std::size_t input) {
    const Value ratio = scalar(call.graph(), Type::kFloat32, 1 + call.number(input) / 700);
    return elementwise(fn::kLog, {ratio})->tensor().numbers()[0];
  };
  const double low = pitch(3);
  const Value pitches =
      ramp(call.graph(), bands + 2, low, (pitch(4) - low) / static_cast<double>(bands + 2));
  Shape edges;
  for (const double ratio : elementwise(fn::kExp, {pitches})->tensor().numbers()) {
    const double bin = 700 * (ratio - 1) * static_cast<double>(length + 1) / call.number(2);
    require(bin > -1 && bin < static_cast<double>(bins), "its edges lie outside the spectrum");
    edges.push_back(static_cast<std::int64_t>(bin));
  }

  std::vector<float> weights(static_cast<std::size_t>(bins * bands));
  for (std::int64_t band = 0; band < bands; ++band) {
    const auto edge = std::span(edges).subspan(static_cast<std::size_t>(band), 3);
    for (std::int64_t bin = edge[0]; bin <= edge[2]; ++bin) {
      const std::int64_t foot = bin < edge[1] ? edge[0] : edge[2];
      weights[static_cast<std::size_t>(bin * bands + band)] =
          bin == edge[1] ? 1
                         : static_cast<float>(std::abs(bin - foot)) /
                               static_cast<float>(std::abs(edge[1] - foot));
    }
  }
  return as_asked(call, call.graph().add_constant(Tensor::of({bins, bands}, weights)));
}

Outputs affine_grid(Call& call) {
  const Shape size = call.constant(1).integers();
  require(size.size() == 4 || size.size() == 5, "its size {} is no image or volume",
          to_string(size));
  const Shape grid(size.begin() + 2, size.end());
  const bool aligns_corners = call.flag("align_corners");
  const auto axes = std::ssize(grid);
  require(call[0]->shape() == Shape{size[0], axes, axes + 1},
          "its matrices {} do not fit the size {}", to_string(call[0]->shape()), to_string(size));
  Shape each_point(grid.size() + 2, 1);
  each_point.front() = size[0];
  each_point.back() = axes;
  const auto column = [&](std::int64_t at) {
    return reshape(slice(call[0], 2, at, 1), each_point);
  };
  // The matrices' first column multiplies the coordinate along the last axis.
  Value points = column(axes);
  for (std::size_t axis = grid.size(); axis-- > 0;) {
    const std::int64_t extent = grid[axis];
    const double step =
        2 / static_cast<double>(std::max<std::int64_t>(aligns_corners ? extent - 1 : extent, 1));
    Shape along(grid.size() - axis + 1, 1);
    along[0] = extent;
    const Value line = ramp(call.graph(), extent, aligns_corners ? -1 : step / 2 - 1, step);
    points = add(
        points, multiply(reshape(line, along), column(axes - 1 - static_cast<std::int64_t>(axis))));
  }
  return points;
}

constexpr Operator kTablesOperators[] = {
    {"AffineGrid", affine_grid},
    {"BlackmanWindow", [](Call& c) -> Outputs { return cosine_window(c, {0.42, -0.5, 0.08}); },
     "a constant size"},
    {"HammingWindow", hamming_window, "a constant size"},
    {"HannWindow", [](Call& c) -> Outputs { return cosine_window(c, {0.5, -0.5}); },
     "a constant size"},
    {"MelWeightMatrix", mel_weights, "constant operands"},
};

}  // namespace

std::span<const Operator> table_operators() { return kTablesOperators; }

}  // namespace ingot::onnx
