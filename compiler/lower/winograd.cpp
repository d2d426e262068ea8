#include "compiler/lower/winograd.h"

#include <ingot/kernels.h>

#include <cmath>

#include "compiler/lower/residual.h"
#include "compiler/lower/weights.h"
#include "kernels/conv/winograd.h"
#include "kernels/conv/winograd_generated.h"
#include "kernels/matmul/matmul_generated.h"

namespace ingot {
namespace {

using kernels::conv::kPoints;
using kernels::conv::kTileSide;

std::int64_t count_tiles(const Shape& shape) {
  return shape[0] * divide_up<std::int64_t>(shape[1], kTileSide) *
         divide_up<std::int64_t>(shape[2], kTileSide);
}

// Three taps as a polynomial's values at the points, each divided by its distances to the others.
std::array<double, kPoints> evaluate(double g0, double g1, double g2) {
  constexpr double kNear = kernels::conv::kNear;
  constexpr double kFar = kernels::conv::kFar;
  const auto at = [&](double x, double other) {
    return (g0 + x * g1 + x * x * g2) / (2 * x * x * (x * x - other * other));
  };
  return {g0 / (kNear * kNear * kFar * kFar),
          at(kNear, kFar),
          at(-kNear, kFar),
          at(kFar, kNear),
          at(-kFar, kNear),
          g2};
}

Bytes transform_weights(Value weights, const Layout& layout) {
  const Tensor tensor = weights->tensor();
  const auto taps = tensor.values<float>();
  const std::uint32_t outputs = narrow(weights->shape()[0]);
  const std::size_t inputs = layout.rows;
  const std::size_t matrix = layout.elements(outputs).value();
  std::vector<float> points(matrix * kPoints * kPoints);
  for (std::uint32_t c = 0; c < inputs; ++c) {
    for (std::uint32_t n = 0; n < outputs; ++n) {
      const auto row = [&](std::size_t y) {
        const float* first = &taps[(std::size_t{n} * 3 + y) * 3 * inputs + c];
        return evaluate(first[0], first[inputs], first[2 * inputs]);
      };
      const std::array rows{row(0), row(1), row(2)};
      for (std::size_t x = 0; x < kPoints; ++x) {
        const auto column = evaluate(rows[0][x], rows[1][x], rows[2][x]);
        for (std::size_t y = 0; y < kPoints; ++y)
          points[(y * kPoints + x) * matrix + layout.row(c) + layout.column(n)] =
              static_cast<float>(column[y]);
      }
    }
  }
  return to_bytes(points);
}

}  // namespace

// With few channels the transforms cost what they save, and with few tiles the larger weights do.
bool suits_winograd(const Node& node, const op::Conv& op) {
  const Value weights = node.inputs[1];
  const auto is_plain = [](const Sweep& s) {
    return s.taps == 3 && s.stride == 1 && s.dilation == 1;
  };
  const Shape& shape = node.shape();
  const std::int64_t channels = std::max(weights->shape()[3], shape[3]);
  if (op.integer || op.groups != 1 || !weights->is_constant() ||
      !std::ranges::all_of(op.window, is_plain) || std::min(weights->shape()[3], shape[3]) < 32 ||
      count_tiles(shape) < 16 || std::min(shape[1], shape[2]) < 7 ||
      std::max(count_tiles(shape), channels) * channels * kPoints * kPoints > kMaxRegionBytes / 32)
    return false;
  const Tensor tensor = weights->tensor();
  return std::ranges::all_of(tensor.values<float>(), [](float w) { return std::abs(w) < 1e30F; });
}

void lower_winograd(Lowering& to, const Node& node, const op::Conv& op) {
  const Value weights = node.inputs[1];
  const std::uint32_t tiles = narrow(count_tiles(node.shape()));
  const Layout layout = panel_layout(to.target(), Type::kFloat32, narrow(weights->shape()[3]));
  const auto points_for = [&](std::uint32_t channels) {
    return to.program().add_buffer(
        {Type::kFloat32, sizeof(float) * kPoints * kPoints * tiles * channels});
  };

  fb::WinogradT params{.window = window_of(node, op.window), .channels = layout.rows};
  const Access points = points_for(params.channels);
  to.add_step(node, kernels::conv_winograd_in_f32, serialize_params(params),
              {to.access(node.inputs[0])}, Precision::kRounds, points);

  params.channels = narrow(node.shape()[3]);
  const Access products = points_for(params.channels);
  const fb::MatmulT product{.m = tiles,
                            .n = params.channels,
                            .k = layout.rows,
                            .batch = {{kPoints * kPoints, 1, 1, 0}},
                            .packing = {layout.width, layout.depth_log2}};
  const Access transformed =
      to.derive_constant(weights, {kPoints}, [&] { return transform_weights(weights, layout); });
  to.add_step(node, kernels::matmul_f32, serialize_params(product), {points, transformed},
              Precision::kRounds, products);

  params.has_bias = node.inputs.size() > 2;
  Operands inputs{
      products, {}, params.has_bias ? to.access(node.inputs[2]) : std::optional<Access>()};
  params.has_residual = lower_residual(to, node, inputs);
  params.min = op.activation.min;
  params.max = op.activation.max;
  to.add_step(node, kernels::conv_winograd_out_f32, serialize_params(params), std::move(inputs),
              Precision::kRounds);
}

}  // namespace ingot
