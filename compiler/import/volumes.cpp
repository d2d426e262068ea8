// Implements 3-D convolutions as one 2-D convolution for each tap along the depth.
#include "compiler/import/volumes.h"

#include "base/rounding.h"
#include "compiler/ops/ops.h"

namespace ingot {
namespace {

void check_volumes(Value x, Value weights) {
  require(x->rank() == 5 && weights->rank() == 5 && x->count() != 0 && weights->count() != 0,
          "its operand {} and its weights {} are not volumes", to_string(x->shape()),
          to_string(weights->shape()));
}

Value weights_of_tap(Value weights, std::int64_t tap) {
  return squeeze(slice(weights, 1, tap, 1), {1});
}

}  // namespace

Value as_planes(Value volumes) {
  const Shape& s = volumes->shape();
  return reshape(volumes, {s[0] * s[1], s[2], s[3], s[4]});
}

Value as_volumes(Value planes, std::int64_t batch) {
  const Shape& s = planes->shape();
  return reshape(planes, {batch, -1, s[1], s[2], s[3]});
}

Value convolve_volumes(Value x, Value weights, Value bias, Sweep depth, const op::Conv& plane,
                       bool is_one_product) {
  check_volumes(x, weights);
  depth.taps = weights->shape()[1];
  check_window({depth, Sweep()});
  const std::int64_t count = count_outputs(depth, x->shape()[1]);
  const Value padded =
      slice_or_zero(x, 1, -depth.before, (count - 1) * depth.stride + depth.span());
  const auto planes_under = [&](std::int64_t tap) {
    return as_planes(slice(padded, 1, tap * depth.dilation, count, depth.stride));
  };
  Value sum = nullptr;
  if (is_one_product) {
    const Shape& w = weights->shape();
    Shape shape = planes_under(0)->shape();
    Values taps;
    for (std::int64_t tap = 0; tap < depth.taps; ++tap)
      taps.push_back(reshape(planes_under(tap), {shape[0], shape[1], -1, w[4]}));
    shape[3] *= depth.taps;
    const Value filters =
        reshape(transpose(weights, AxisOrder{0, 2, 3, 1, 4}), {w[0], w[2], w[3], -1});
    sum = convolve(reshape(concat(taps, 3), shape), filters, bias, plane);
  }
  for (std::int64_t tap = 0; tap < depth.taps && !is_one_product; ++tap) {
    const Value part =
        convolve(planes_under(tap), weights_of_tap(weights, tap), tap == 0 ? bias : nullptr, plane);
    sum = tap == 0 ? part : add(part, sum);
  }
  return as_volumes(sum, x->shape()[0]);
}

// Output planes that lie `depth.stride` apart meet the same taps. Each such phase is summed on its
// own, and then the phases are interleaved.
Value convolve_volumes_transposed(Value x, Value weights, Value bias, const Sweep& depth,
                                  const op::Conv& plane, const Shape& sizes) {
  check_volumes(x, weights);
  check_window({depth, Sweep()});
  require(sizes[0] >= 1 && sizes[0] <= INT32_MAX, "its output would have the depth {}", sizes[0]);
  const std::int64_t batch = x->shape()[0];
  const std::int64_t count = divide_up(sizes[0], depth.stride);
  Values phases;
  for (std::int64_t phase = 0; phase < std::min(depth.stride, sizes[0]); ++phase) {
    Value sum = nullptr;
    for (std::int64_t tap = 0; tap < weights->shape()[1]; ++tap) {
      const std::int64_t shift = phase + depth.before - tap * depth.dilation;
      if (shift % depth.stride != 0) continue;
      const Value part = convolve_transposed(
          as_planes(slice_or_zero(x, 1, shift / depth.stride, count)), weights_of_tap(weights, tap),
          sum == nullptr ? bias : nullptr, plane, sizes[1], sizes[2]);
      sum = sum == nullptr ? part : add(part, sum);
    }
    if (sum == nullptr)
      sum = broadcast_to(bias != nullptr ? bias : scalar(x, 0),
                         {batch * count, sizes[1], sizes[2], weights->shape()[0]});
    phases.push_back(as_volumes(sum, batch));
  }
  return slice(reshape(stack(phases, 2), {batch, -1, sizes[1], sizes[2], weights->shape()[0]}), 1,
               0, sizes[0]);
}

}  // namespace ingot
