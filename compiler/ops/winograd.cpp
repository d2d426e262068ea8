// Transforms a convolution's weights for Winograd's method, and lowers it to three steps for each
// slab of the image.
#include "compiler/ops/winograd.h"

#include <ingot/kernels.h>

#include <cmath>

#include "compiler/program/residual.h"
#include "compiler/program/weights.h"
#include "kernels/conv/winograd.h"
#include "kernels/conv/winograd_generated.h"
#include "kernels/matmul/matmul_generated.h"

namespace ingot {
namespace {

using kernels::conv::count_points;

std::int64_t count_tiles(const Shape& shape, std::int64_t tile) {
  return shape[0] * divide_up(shape[1], tile) * divide_up(shape[2], tile);
}

// Returns Winograd's one-dimensional weight transform of the taps `g0`, `g1` and `g2`. The taps are
// the coefficients of a polynomial. It is evaluated at each interpolation point, and each value is
// divided by the product of that point's distances to the other points.
std::array<double, count_points(4)> at_points(std::uint32_t tile, double g0, double g1, double g2) {
  if (tile == 2) return {g0, (g0 + g1 + g2) / 2, (g0 - g1 + g2) / 2, g2};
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

Bytes transform_weights(Value weights, const Layout& layout, std::uint32_t tile) {
  const std::size_t side = count_points(tile);
  const Tensor tensor = weights->tensor();
  const auto taps = tensor.values<float>();
  const std::uint32_t outputs = narrow(weights->shape()[0]);
  const std::size_t inputs = layout.rows;
  const std::size_t matrix = layout.elements(outputs).value();
  std::vector<float> points(matrix * side * side);
  for (std::uint32_t c = 0; c < inputs; ++c) {
    for (std::uint32_t n = 0; n < outputs; ++n) {
      const auto row = [&](std::size_t y) {
        const float* first = &taps[(std::size_t{n} * 3 + y) * 3 * inputs + c];
        return at_points(tile, first[0], first[inputs], first[2 * inputs]);
      };
      const std::array rows{row(0), row(1), row(2)};
      for (std::size_t x = 0; x < side; ++x) {
        const auto column = at_points(tile, rows[0][x], rows[1][x], rows[2][x]);
        for (std::size_t y = 0; y < side; ++y)
          points[(y * side + x) * matrix + layout.row(c) + layout.column(n)] =
              static_cast<float>(column[y]);
      }
    }
  }
  return to_bytes(points);
}

// The part of a batch that goes through Winograd's three steps together: either some whole images,
// or some rows of one image.
struct Slab {
  fb::Window window;
  Access input;
  Access output;
};

// Cuts a convolution into slabs of about `usual_tiles` tiles each. The transformed tensors are up
// to four times the size of the images, and slabs keep them small enough to stay in the cache from
// one step to the next.
std::vector<Slab> cut_into_slabs(const fb::Window& whole, std::uint32_t tile,
                                 std::uint32_t usual_tiles, const Access& input,
                                 const Access& output) {
  const fb::Sweep& rows = whole.rows();
  const std::uint32_t down = divide_up(rows.output(), tile);
  const std::uint32_t tiles_per_image = down * divide_up(whole.columns().output(), tile);
  const std::uint32_t most_images = divide_up(usual_tiles, tiles_per_image);
  // An image is cut only if it has at most one row of padding at each end. With more, a slab might
  // read no input at all.
  const bool can_cut = rows.before() <= 1 && rows.output() <= rows.input() + rows.before() - 1;
  const std::uint32_t cuts = can_cut ? std::max(tiles_per_image / usual_tiles, 1U) : 1;
  const std::uint32_t height = divide_up(down, cuts) * tile;

  std::vector<Slab> slabs;
  for (std::uint32_t image = 0; image < whole.batch(); image += most_images) {
    const std::uint32_t images = std::min(most_images, whole.batch() - image);
    const auto part = [&](const Access& all, std::uint32_t per_image, Range lines) {
      const std::size_t line_bytes = all.bytes / whole.batch() / per_image;
      return Access{all.buffer,
                    all.offset + (std::size_t{image} * per_image + lines.begin) * line_bytes,
                    std::size_t{images} * lines.size() * line_bytes};
    };
    for (std::uint32_t top = 0; top < rows.output(); top += height) {
      const Range written{top, std::min(top + height, rows.output())};
      const Range read{top == 0 ? 0 : top - rows.before(),
                       written.end == rows.output()
                           ? rows.input()
                           : std::min(written.end + 2 - rows.before(), rows.input())};
      const fb::Sweep cut{read.size(), written.size(), 3, 1, 1, top == 0 ? rows.before() : 0};
      slabs.push_back({{images, cut, whole.columns()},
                       part(input, rows.input(), read),
                       part(output, rows.output(), written)});
    }
  }
  return slabs;
}

}  // namespace

// The size thresholds exclude layers that would not gain. With few channels the transforms cost as
// much as the method saves, and with few tiles so does reading the larger weights.
bool suits_winograd(const Node& node, const op::Conv& op, std::uint32_t tile) {
  if (tile == 0) return false;
  const Value weights = node.inputs[1];
  const auto is_plain = [](const Sweep& s) {
    return s.taps == 3 && s.stride == 1 && s.dilation == 1;
  };
  const Shape& shape = node.shape();
  const std::int64_t channels = std::max(weights->shape()[3], shape[3]);
  if (op.integer || op.groups != 1 || !weights->is_constant() ||
      !std::ranges::all_of(op.window, is_plain) || std::min(weights->shape()[3], shape[3]) < 32 ||
      count_tiles(shape, tile) < 16 || std::min(shape[1], shape[2]) < 7 ||
      std::max(count_tiles(shape, tile), channels) * channels * count_points(tile) *
              count_points(tile) >
          kMaxRegionBytes / 32)
    return false;
  const Tensor tensor = weights->tensor();
  return std::ranges::all_of(tensor.values<float>(), [](float w) { return std::abs(w) < 1e30F; });
}

void lower_winograd(Lowering& to, const Node& node, const op::Conv& op) {
  const Value weights = node.inputs[1];
  const std::uint32_t tile = to.options().winograd_tile;
  const std::uint32_t matrices = count_points(tile) * count_points(tile);
  const std::uint32_t outputs = narrow(node.shape()[3]);
  const Layout layout = float_panels(to.target(), narrow(weights->shape()[3]));
  const Access transformed = to.derive_constant(
      weights, {count_points(tile)}, [&] { return transform_weights(weights, layout, tile); });
  const Access result = to.access(&node);
  // Each slab reads all the weights again, so layers with more weights get larger slabs.
  const std::uint32_t usual_tiles =
      std::max(48U, std::min(layout.rows, outputs)) * to.options().threads;

  for (const Slab& slab : cut_into_slabs(window_of(node, op.window), tile, usual_tiles,
                                         to.access(node.inputs[0]), result)) {
    const std::uint32_t tiles = narrow(count_tiles(
        {slab.window.batch(), slab.window.rows().output(), slab.window.columns().output()}, tile));
    const auto points_for = [&](std::uint32_t channels) {
      return to.program().add_buffer({Type::kFloat32, sizeof(float) * matrices * tiles * channels});
    };
    fb::WinogradT params{.window = slab.window, .channels = layout.rows};
    const Access points = points_for(layout.rows);
    to.add_step(node, tile == 2 ? kernels::conv_winograd2_in_f32 : kernels::conv_winograd_in_f32,
                serialize_params(params), {slab.input}, Precision::kRounds, points);

    const Access products = points_for(outputs);
    const fb::MatmulT product{.m = tiles,
                              .n = outputs,
                              .k = layout.rows,
                              .batch = {{matrices, 1, 1, 0}},
                              .packing = {layout.width, layout.depth_log2}};
    to.add_step(node, kernels::matmul_f32, serialize_params(product), {points, transformed},
                Precision::kRounds, products);

    params.channels = outputs;
    params.has_bias = node.inputs.size() > 2;
    Operands inputs{
        products, {}, params.has_bias ? to.access(node.inputs[2]) : std::optional<Access>()};
    params.has_residual = lower_residual(to, node, inputs);
    if (std::optional<Access>& residual = inputs.back(); params.has_residual && residual) {
      residual->offset += slab.output.offset - result.offset;
      residual->bytes = slab.output.bytes;
    }
    params.min = op.activation.min;
    params.max = op.activation.max;
    to.add_step(node, tile == 2 ? kernels::conv_winograd2_out_f32 : kernels::conv_winograd_out_f32,
                serialize_params(params), std::move(inputs), Precision::kRounds, slab.output);
  }
}

}  // namespace ingot
