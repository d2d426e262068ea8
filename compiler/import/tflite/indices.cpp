// Imports the TFLite operators that read or write elements by index, or that produce indices.
#include <algorithm>
#include <cmath>

#include "compiler/import/tflite/parts.h"
#include "compiler/import/tflite/quantized.h"

namespace ingot::tflite {
namespace {

// Imports GATHER. As in TensorFlow Lite, a negative index is an error and does not wrap around.
Outputs gather(const Call& call) {
  const auto options = call.options<GatherOptions>();
  // A constant scalar index becomes a slice. Unrolled loops read each iteration's row in this way.
  if (call[1]->rank() == 0 && call[1]->is_constant() && options.batch_dims == 0) {
    const std::size_t axis = resolve_axis(options.axis, call[0]->rank());
    return squeeze(sized::slice(call[0], axis, call.integer(1), 1), {options.axis});
  }
  return ingot::gather(call[0], call[1], options.axis, options.batch_dims, false);
}

Outputs embedding_lookup(const Call& call) {
  return ingot::gather(weights_for(call, 1, call.output().element), call[0], 0, 0, false);
}

Outputs scatter(const Call& call) {
  const Value updates = unquantized(call[1]);
  return scatter_nd(broadcast_to(scalar(updates, 0), call.integers(2)), call[0], updates, &fn::kAdd,
                    false);
}

// Returns the indices 0, 1, 2, ... along `axis`, as a tensor that broadcasts to `shape`.
Value positions_along(Graph& graph, const Shape& shape, std::size_t axis) {
  Shape along(shape.size(), 1);
  along[axis] = shape[axis];
  return reshape(positions(graph, shape[axis]), along);
}

// Returns `x` with the block at `starts` replaced by `update`. One axis at a time, `update` is
// concatenated with the slices of `x` on either side of it, until it has the shape of `x`.
Value overwrite(Value x, Value update, const Shape& starts) {
  for (std::size_t axis = x->rank(); axis-- > 0;) {
    Value band = x;
    for (std::size_t outer = 0; outer < axis; ++outer)
      band = slice(band, outer, starts[outer], update->shape()[outer]);
    const std::int64_t end = starts[axis] + update->shape()[axis];
    update = concat({slice_parts(band, axis, 0, starts[axis]), update,
                     slice_parts(band, axis, end, x->shape()[axis] - end)},
                    static_cast<std::int64_t>(axis));
  }
  return update;
}

// Imports DYNAMIC_UPDATE_SLICE. Each start index is clamped so that the update fits in the operand.
Outputs update_slice(const Call& call) {
  const Value x = call[0];
  const Value update = call[1];
  const auto rank = std::ssize(x->shape());
  require(update->rank() == x->rank() && call[2]->shape() == Shape{rank} &&
              update->element() == x->element() &&
              std::ranges::equal(update->shape(), x->shape(), std::less_equal()),
          "its update {} and its starts {} do not fit {}", to_string(update->shape()),
          to_string(call[2]->shape()), to_string(x->shape()));
  if (update->count() == 0) return x;
  if (update->shape() == x->shape()) return update;
  Shape room(x->rank());
  std::ranges::transform(x->shape(), update->shape(), room.begin(), std::minus());
  const Value given = cast(call[2], Type::kInt64);
  const Value starts = elementwise(
      fn::kClamp, {given, scalar(given, 0), call.graph().add_constant(Tensor::of({rank}, room))});
  if (starts->is_constant()) return overwrite(x, update, starts->tensor().integers());

  // Trailing axes that the update covers completely need no scatter indices.
  while (room.back() == 0) room.pop_back();
  const Shape grid(update->shape().begin(), update->shape().begin() + std::ssize(room));
  Values offsets;
  for (std::size_t axis = 0; axis < grid.size(); ++axis)
    offsets.push_back(broadcast_to(unfolded(positions_along(call.graph(), grid, axis),
                                            count_elements(grid) * std::ssize(grid)),
                                   grid));
  return scatter_nd(x, add(stack(offsets, -1), slice(starts, 0, 0, std::ssize(grid))), update);
}

Outputs reverse(const Call& call) {
  Value x = call[0];
  const std::vector<bool> is_reversed = resolve_axes(call.integers(1), x->rank());
  for (std::size_t axis = 0; axis < x->rank(); ++axis) {
    if (is_reversed[axis]) x = sized::slice_between(x, axis, -1, INT64_MIN, -1);
  }
  return x;
}

// Imports REVERSE_SEQUENCE as a gather. A length that exceeds the sequence axis produces an
// out-of-range index, so the run fails.
Outputs reverse_sequences(const Call& call) {
  const auto options = call.options<ReverseSequenceOptions>();
  const Shape& shape = call[0]->shape();
  const std::size_t time = resolve_axis(options.sequence_axis, shape.size());
  const std::size_t batch = resolve_axis(options.batch_axis, shape.size());
  require(time != batch && call[1]->shape() == Shape{shape[batch]},
          "its lengths {} do not fit axes {} and {} of {}", to_string(call[1]->shape()), batch,
          time, to_string(shape));
  AxisOrder order{batch, time};
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    if (axis != batch && axis != time) order.push_back(axis);
  }
  const Value lengths = unsqueeze(cast(call[1], Type::kInt64), {1});
  const Value places = positions(call.graph(), shape[time]);
  const Value mirrored = subtract(lengths, add(places, scalar(places, 1)));
  const Value sources = select(elementwise(fn::kLess, {places, lengths}), mirrored, places);
  return transpose(ingot::gather(transpose(call[0], order), sources, 1, 1, false), inverse(order));
}

Outputs mark_one(const Call& call) {
  require(call[2]->count() == 1 && call[3]->count() == 1, "its two values must be single numbers");
  return one_hot(call[0], call.integer(1), call.options<OneHotOptions>().axis, call[3], call[2]);
}

Outputs top_k(const Call& call) {
  require(call[1]->count() == 1, "its k must be one number");
  const Values best = sized::top_k(call[0], -1, call.sizes(1, true)[0]);
  return Values{best[0], cast(best[1], call.declared_outputs().back().element)};
}

// Computes the elements of RANGE. Each is the previous element plus the step, so floats accumulate
// the same rounding errors as in the reference kernel.
template <typename T>
Tensor count_up(const Call& call) {
  const auto number = [&](std::size_t index) {
    require(call[index]->count() == 1 && call[index]->element() == type_of<T>(),
            "its input {} must be one {}", index, to_string(type_of<T>()));
    return call[index]->tensor().template to_vector<T>()[0];
  };
  using Real = std::conditional_t<std::integral<T>, double, T>;
  const T step = number(2);
  const Real steps =
      (static_cast<Real>(number(1)) - static_cast<Real>(number(0))) / static_cast<Real>(step);
  require(steps >= 0 && steps <= limits::kTableElements,
          "steps of {} do not lead from {} to {}, or are too many", step, number(0), number(1));
  std::vector<T> values(static_cast<std::size_t>(std::ceil(steps)), number(0));
  for (std::size_t i = 1; i < values.size(); ++i) values[i] = values[i - 1] + step;
  return Tensor::of({std::ssize(values)}, values);
}

Outputs range(const Call& call) {
  const Type type = call[0]->element();
  if (!is_float(type) && !(call[0]->is_constant() && call[1]->is_constant()))
    return sized::range(call.graph(), call.sizes(0).at(0), call.sizes(1).at(0), call.integer(2),
                        type);
  return call.graph().add_constant(type == Type::kFloat32 ? count_up<float>(call)
                                   : type == Type::kInt64 ? count_up<std::int64_t>(call)
                                                          : count_up<std::int32_t>(call));
}

constexpr Operator kIndicesOperators[] = {
    {"DYNAMIC_UPDATE_SLICE", update_slice},
    {"EMBEDDING_LOOKUP", embedding_lookup},
    {"GATHER", gather, "a negative index is out of range, as in TensorFlow Lite"},
    {"GATHER_ND", [](const Call& c) -> Outputs { return gather_nd(c[0], c[1], 0, false); },
     "as GATHER"},
    {"ONE_HOT", mark_one},
    {"RANGE", range, "a constant step; bounds that are constants or follow from lengths"},
    {"REVERSE_SEQUENCE", reverse_sequences},
    {"REVERSE_V2", reverse},
    {"SCATTER_ND", scatter, "not quantised"},
    {"TOPK_V2", top_k},
};

}  // namespace

std::span<const Operator> index_operators() { return kIndicesOperators; }

}  // namespace ingot::tflite
