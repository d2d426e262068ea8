// Imports MaxPool, MaxUnpool, the Lp poolings and Col2Im. Where these need element indices, they
// use a constant table of window positions.
#include "compiler/import/onnx/patches.h"

#include <algorithm>

#include "compiler/import/onnx/images.h"
#include "compiler/ops/ops.h"

namespace ingot::onnx {
namespace {

Shape extents_of(Value x) { return {x->shape().begin() + 2, x->shape().end()}; }

// Returns MaxPool's second output: the index of each of the `maxima` in the flattened `x`.
Value positions_of_maxima(Call& call, Value x, Value maxima, bool is_column_major) {
  const Window window = pooling_window(call, x);
  const Shape extents = with_rank(extents_of(x), 2);
  const std::int64_t area = count_elements(extents);
  const std::int64_t taps = window[0].taps * window[1].taps;
  std::vector<std::int32_t> table =
      tap_positions(window, extents, with_rank(extents_of(maxima), 2));
  // Replaces each tap that falls on the padding with the window's first tap inside the image.
  for (auto patch = table.begin(); patch != table.end(); patch += taps) {
    const auto first = std::find_if(patch, patch + taps, [&](auto at) { return at != area; });
    require(first != patch + taps, "one of its windows lies wholly on the padding");
    std::replace(patch, patch + taps, static_cast<std::int32_t>(area), std::int32_t{*first});
  }
  Graph& graph = call.graph();
  const Value places = graph.add_constant(Tensor::of({std::ssize(table) / taps, taps}, table));
  const Value planes = reshape(x, {-1, area});
  const Value winners = find_extreme(fn::kArgMax, gather(planes, places, 1), 2, false);
  Value found = cast(gather(places, swap_last_axes(winners), 1, 1), Type::kInt64);
  if (is_column_major) {
    const Value renumbered = reshape(positions(graph, area), {extents[1], extents[0]});
    found = gather(reshape(swap_last_axes(renumbered), {area}), found, 0);
  }
  const Value plane = positions(graph, planes->shape()[0]);
  const Value starts = multiply(plane, scalar(plane, static_cast<double>(area)));
  return reshape(swap_last_axes(add(found, starts)), maxima->shape());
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
  channels_last(call[0]);
  const Window window = pooling_window(call, call[0]);
  Shape shape = call[0]->shape();
  for (std::size_t axis = 2; axis < shape.size(); ++axis) {
    const Sweep& sweep = window.at(axis + 2 - shape.size());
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
  std::vector<Sweep> window;
  for (std::size_t axis = 0; axis < axes; ++axis) {
    window.push_back({block[axis], strides[axis], dilations[axis], pads[axis], pads[axes + axis]});
    check_window({window.back(), Sweep{}});
  }
  const std::int64_t area = count_elements(extents);
  const Shape stops = output_extents(window, extents);
  const std::int64_t batch = call[0]->shape()[0];
  const Value columns = reshape(call[0], {batch, -1, count_elements(block), count_elements(stops)});
  require(columns->shape()[3] == call[0]->shape()[2], "its input {} does not have {} blocks",
          to_string(call[0]->shape()), columns->shape()[3]);
  const std::vector<std::int32_t> table = tap_positions(window, extents, stops);
  const std::int64_t planes = batch * columns->shape()[1];
  const Value zeros = broadcast_to(scalar(columns, 0), {area + 1, planes});
  const Value places = call.graph().add_constant(Tensor::of({std::ssize(table), 1}, table));
  const Value updates = reshape(transpose(columns, AxisList{3, 2, 0, 1}), {-1, planes});
  Shape shape = extents;
  shape.insert(shape.begin(), {batch, columns->shape()[1]});
  return reshape(swap_last_axes(slice(scatter_nd(zeros, places, updates, &fn::kAdd), 0, 0, area)),
                 shape);
}

constexpr Operator kPatchesOperators[] = {
    {"Col2Im", columns_to_image},
    {"GlobalLpPool", norm_pool<true>},
    {"LpPool", norm_pool<false>, "1-D and 2-D"},
    {"MaxPool", max_pool, "1-D and 2-D"},
    {"MaxUnpool", max_unpool, "1-D and 2-D; an output_shape only if it is the usual one"},
};

}  // namespace

std::vector<std::int32_t> tap_positions(std::span<const Sweep> window, const Shape& extents,
                                        const Shape& stops) {
  Shape shape = stops;
  for (const Sweep& sweep : window) shape.push_back(sweep.taps);
  const std::int64_t area = count_elements(extents);
  require(count_elements(shape) <= limits::kTableElements && area < INT32_MAX,
          "its windows are too many");
  std::vector<std::int32_t> table(static_cast<std::size_t>(count_elements(shape)));
  Shape at(shape.size());
  for (std::int32_t& entry : table) {
    std::int64_t position = 0;
    bool is_inside = true;
    for (std::size_t axis = 0; is_inside && axis < window.size(); ++axis) {
      const Sweep& sweep = window[axis];
      const std::int64_t along =
          at[axis] * sweep.stride + at[window.size() + axis] * sweep.dilation - sweep.before;
      is_inside = along >= 0 && along < extents[axis];
      position = position * extents[axis] + along;
    }
    entry = static_cast<std::int32_t>(is_inside ? position : area);
    for (std::size_t axis = at.size(); axis-- > 0;) {
      at[axis] = (at[axis] + 1) % shape[axis];
      if (at[axis] != 0) break;
    }
  }
  return table;
}

Shape output_extents(std::span<const Sweep> window, const Shape& extents) {
  Shape stops;
  for (std::size_t axis = 0; axis < window.size(); ++axis) {
    const Sweep& sweep = window[axis];
    const std::int64_t room = extents[axis] + sweep.before + sweep.after - sweep.span();
    require(room >= 0, "its window is larger than the padded image {}", to_string(extents));
    stops.push_back(room / sweep.stride + 1);
  }
  return stops;
}

std::span<const Operator> patch_operators() { return kPatchesOperators; }

}  // namespace ingot::onnx
