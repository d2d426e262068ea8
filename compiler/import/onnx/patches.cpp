// Imports MaxPool, MaxUnpool, the Lp poolings and Col2Im.
#include <algorithm>

#include "base/rounding.h"
#include "compiler/import/maxima.h"
#include "compiler/import/onnx/images.h"
#include "compiler/ops/ops.h"

namespace ingot::onnx {
namespace {

// Returns MaxPool's second output: the index of each of the `maxima` in the flattened `x`.
Value positions_of_maxima(Call& call, Value x, Value maxima, bool is_column_major) {
  const Shape& s = x->shape();
  const Value within =
      places_of_maxima(x, 2, pooling_window(call, x), maxima->shape(),
                       [&](std::size_t axis, std::int64_t position, std::int64_t /*tap*/) {
                         return position * (is_column_major ? count_between(s, 2, 2 + axis)
                                                            : count_between(s, 3 + axis, s.size()));
                       });
  Shape planes(s.size(), 1);
  std::copy_n(s.begin(), 2, planes.begin());
  const Value plane = reshape(positions(call.graph(), s[0] * s[1]), planes);
  const Value area = scalar(plane, static_cast<double>(count_between(s, 2, s.size())));
  return add(cast(within, Type::kInt64), multiply(plane, area));
}

Outputs max_pool(Call& call) {
  const bool is_column_major = call.flag("storage_order");
  const Value x = as_signed(call[0]);
  Value maxima = pooling(call, fn::kMax, x);
  if (call[0]->element() == Type::kUint8) maxima = as_unsigned(maxima);
  if (call.output_count() == 1) return maxima;
  return Values{maxima, positions_of_maxima(call, x, maxima, is_column_major)};
}

Outputs max_unpool(Call& call) {
  const Sweeps window = pooling_window(call, call[0]);
  Shape shape = call[0]->shape();
  for (std::size_t axis = 2; axis < shape.size(); ++axis) {
    const Sweep& sweep = window[axis - 2];
    shape[axis] = (shape[axis] - 1) * sweep.stride + sweep.taps - sweep.before - sweep.after;
  }
  require(call.optional(2) == nullptr || call.constant(2).integers() == shape,
          "runtimes disagree on an output_shape other than {}", to_string(shape));
  const Value zeros = broadcast_to(scalar(call[0], 0), {count_elements(shape)});
  const Value indices = reshape(call[1], {-1, 1});
  return reshape(scatter_nd(zeros, indices, reshape(call[0], {-1}), nullptr, false), shape);
}

template <bool kIsGlobal>
Outputs norm_pool(Call& call) {
  const std::int64_t p = call.integer("p", 2);
  require(p >= 1, "the norm {} is not supported", p);
  const auto raise = [](Value x, double exponent) {
    return exponent == 1     ? x
           : exponent == 2   ? multiply(x, x)
           : exponent == 0.5 ? elementwise(fn::kSqrt, {x})
                             : elementwise(fn::kPow, {x, scalar(x, exponent)});
  };
  const Value x = cast(call[0], Type::kFloat32);  // The powers could overflow float16.
  const Value powers = raise(p == 2 ? x : elementwise(fn::kAbs, {x}), static_cast<double>(p));
  const Value sums = kIsGlobal ? global_pooling(fn::kSum, powers) : pooling(call, fn::kSum, powers);
  return cast(raise(sums, 1 / static_cast<double>(p)), call[0]->element());
}

// Sums the rows of `x` [outer, rows, length, inner], each moved `shift` further than the one
// before. Padding the rows and reading them back with a shorter length makes that move.
Value sum_shifted_rows(Value x, std::int64_t shift) {
  const Shape& s = x->shape();
  const std::int64_t total = (s[1] - 1) * shift + s[2];
  const Value padded = reshape(slice_or_zero(x, 2, 0, total + shift), {s[0], -1, s[3]});
  return reduce(fn::kSum, reshape(slice(padded, 1, 0, s[1] * total), {s[0], s[1], total, s[3]}),
                {1}, false);
}

// Adds up the windows `x` [outer, stops, taps, inner] where `sweep` places them along an axis, and
// returns [outer, extent, inner].
Value overlap_add(Value x, const Sweep& sweep, std::int64_t extent) {
  x = dilate(x, 2, sweep.dilation, scalar(x, 0));
  const Shape& s = x->shape();
  const std::int64_t pieces = divide_up(s[2], sweep.stride);
  if (pieces < s[1]) {
    // The windows' first pieces of one stride do not overlap and make one row, and so on.
    const Value cut =
        reshape(slice_or_zero(x, 2, 0, pieces * sweep.stride), {s[0], s[1], pieces, -1});
    x = reshape(transpose(cut, AxisOrder{0, 2, 1, 3}), {s[0], pieces, -1, s[3]});
  }
  return slice_or_zero(sum_shifted_rows(x, sweep.stride), 1, sweep.before, extent);
}

Outputs columns_to_image(Call& call) {
  const Shape extents = call.constant(1).integers();
  const Shape block = call.constant(2).integers();
  const std::size_t axes = extents.size();
  const Shape strides = call.find<Shape>("strides").value_or(Shape(axes, 1));
  const Shape dilations = call.find<Shape>("dilations").value_or(Shape(axes, 1));
  const Shape pads = call.find<Shape>("pads").value_or(Shape(2 * axes));
  require(call[0]->rank() == 3 && block.size() == axes && strides.size() == axes &&
              dilations.size() == axes && pads.size() == 2 * axes,
          "its block, strides, dilations and pads do not fit the image {}", to_string(extents));
  require(count_elements(extents) != 0 && call[0]->count() != 0, "its image is empty");
  Sweeps window;
  Shape stops;
  for (std::size_t axis = 0; axis < axes; ++axis) {
    window.push_back({block[axis], strides[axis], dilations[axis], pads[axis], pads[axes + axis]});
    check_window({window.back(), Sweep{}});
    stops.push_back(count_outputs(window.back(), extents[axis]));
  }
  require(count_elements(stops) == call[0]->shape()[2], "its input {} does not have {} blocks",
          to_string(call[0]->shape()), count_elements(stops));

  // Puts each axis's stops beside its taps, and then joins them one axis at a time.
  Shape shape{-1};
  shape.insert(shape.end(), block.begin(), block.end());
  shape.insert(shape.end(), stops.begin(), stops.end());
  AxisOrder order{0};
  for (std::size_t axis = 1; axis <= axes; ++axis) order.insert(order.end(), {axes + axis, axis});
  Value x = transpose(reshape(call[0], shape), order);
  for (std::size_t axis = axes; axis-- > 0;) {
    const std::int64_t inner = count_between(extents, axis + 1, axes);
    x = overlap_add(reshape(x, {-1, stops[axis], block[axis], inner}), window[axis], extents[axis]);
  }
  shape = extents;
  shape.insert(shape.begin(), {call[0]->shape()[0], -1});
  return reshape(x, shape);
}

constexpr Operator kPatchesOperators[] = {
    {"Col2Im", columns_to_image},
    {"GlobalLpPool", norm_pool<true>},
    {"LpPool", norm_pool<false>},
    {"MaxPool", max_pool},
    {"MaxUnpool", max_unpool, "an output_shape only if it is the usual one"},
};

}  // namespace

std::span<const Operator> patch_operators() { return kPatchesOperators; }

}  // namespace ingot::onnx
