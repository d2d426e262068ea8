// Imports the ONNX operators that read or write elements by index, or that produce indices.
#include "compiler/import/onnx/operators.h"
#include "compiler/import/onnx/tensors.h"

namespace ingot::onnx {
namespace {

// Returns the function that a scatter's `reduction` attribute names, or null if updates simply
// replace the old elements.
const Function* combination_of(Call& call) {
  const std::string name = call.text("reduction", "none");
  for (const Function* function : {&fn::kAdd, &fn::kMul, &fn::kMin, &fn::kMax}) {
    if (function->name == name) return function;
  }
  require(name == "none", "the reduction '{}' is not supported", name);
  return nullptr;
}

Outputs scatter_along_axis(Call& call) {
  return scatter_elements(call[0], call[1], call[2], call.integer("axis", 0), combination_of(call));
}

// Imports TensorScatter, the key-value cache update. It overwrites a contiguous range of one axis,
// starting at a position that may differ for each batch entry.
Outputs update_cache(Call& call) {
  const Shape& shape = call[0]->shape();
  const std::size_t axis = resolve_axis(call.integer("axis", -2), shape.size());
  require(axis != 0 && call[1]->rank() == shape.size(), "its update {} does not fit its cache {}",
          to_string(call[1]->shape()), to_string(shape));
  const std::string mode = call.text("mode", "linear");
  require(mode == "linear" || mode == "circular", "mode '{}' is not supported", mode);
  const std::int64_t length = call[1]->shape()[axis];
  Value places = positions(call.graph(), length);
  if (call.optional(2) != nullptr) places = add(reshape(call[2], {shape[0], 1, 1}), places);
  if (mode == "circular")
    places = elementwise(fn::kMod, {places, scalar(places, static_cast<double>(shape[axis]))});

  const std::int64_t lines = count_between(shape, 0, axis);
  const std::int64_t inner = count_between(shape, axis + 1, shape.size());
  const Shape grid{shape[0], count_between(shape, 1, axis), length};
  const Value line = reshape(positions(call.graph(), lines), {grid[0], grid[1], 1});
  const Value indices = stack({broadcast_to(line, grid), broadcast_to(places, grid)}, 3);
  const Value cache = reshape(call[0], {lines, shape[axis], inner});
  return reshape(scatter_nd(cache, indices, reshape(call[1], {grid[0], grid[1], length, inner}),
                            nullptr, false),
                 shape);
}

Outputs top_k(Call& call) {
  call.ignore("sorted");  // A sorted result is valid for either value of `sorted`.
  const std::int64_t axis = call.integer("axis", -1);
  const Sizes k = call.opset() < 10 ? Sizes{call.get<std::int64_t>("k")} : call.sizes(1, true);
  require(k.size() == 1, "its k must be one number");
  return sized::top_k(call[0], axis, k[0], call.flag("largest", true));
}

Outputs one_hot(Call& call) {
  const std::int64_t depth = call.whole_number(1);
  Value indices = cast(call[0], call[0]->element() == Type::kInt32 ? Type::kInt32 : Type::kInt64);
  if (call.opset() >= 11) {
    const Value is_negative = elementwise(fn::kLess, {indices, scalar(indices, 0)});
    indices =
        select(is_negative, add(indices, scalar(indices, static_cast<double>(depth))), indices);
  }
  const Values off_and_on = split(reshape(call[2], {2}), 0, {1, 1});
  return ingot::one_hot(indices, depth, call.integer("axis", -1), off_and_on[0], off_and_on[1]);
}

Outputs reverse_sequence(Call& call) {
  const std::int64_t time_axis = call.integer("time_axis", 0);
  require(call[0]->rank() >= 2 && (time_axis == 0 || time_axis == 1) &&
              call.integer("batch_axis", 1) == 1 - time_axis,
          "its batch and time axes must be the first two");
  AxisList order = all_axes(call[0]->rank());
  if (time_axis == 0) std::swap(order[0], order[1]);
  const Value x = transpose(call[0], order);
  const Value times = positions(call.graph(), x->shape()[1]);
  const Value lengths = checked_up_to(reshape(call[1], {x->shape()[0], 1}), x->shape()[1]);
  const Value is_within = elementwise(fn::kLess, {times, lengths});
  const Value sources = select(is_within, subtract(lengths, add(times, scalar(times, 1))), times);
  return transpose(gather(x, sources, 1, 1), order);
}

// Returns two index tensors that broadcast over the matrix `x`. The first numbers the columns. The
// second gives, for each row, the column of the diagonal that is `above` places above the main one.
Values columns_and_diagonal(Value x, Value above) {
  require(x->rank() >= 2, "its operand {} is no matrix", to_string(x->shape()));
  const Value rows = unsqueeze(positions(*x->graph, x->shape()[x->rank() - 2]), {1});
  return {positions(*x->graph, x->shape().back()),
          add(rows, clamp(reshape(above, {}), {-0x1p32F, 0x1p32F}))};
}

Outputs triangle(Call& call) {
  Values sides = columns_and_diagonal(
      call[0], call.optional(1) != nullptr ? call[1] : scalar(call.graph(), Type::kInt64, 0));
  if (!call[0]->is_constant()) sides[0] = unfolded(sides[0], sides[0]->count() * sides[1]->count());
  if (call.flag("upper", true)) std::swap(sides[0], sides[1]);
  const Value is_kept = elementwise(fn::kLessEqual, sides);
  return select(is_kept, call[0], scalar(call[0], 0));
}

Outputs eye_like(Call& call) {
  const std::optional<std::int64_t> code = call.find<std::int64_t>("dtype");
  const Value above =
      call.graph().add_constant(Tensor::of<std::int64_t>({}, {call.integer("k", 0)}));
  return cast(elementwise(fn::kEqual, columns_and_diagonal(call[0], above)),
              code ? type_from_code(*code) : call[0]->element());
}

constexpr Operator kIndexingOperators[] = {
    {"EyeLike", eye_like},
    {"Gather", [](Call& c) -> Outputs { return gather(c[0], c[1], c.integer("axis", 0)); }},
    {"GatherElements",
     [](Call& c) -> Outputs { return gather_elements(c[0], c[1], c.integer("axis", 0)); }},
    {"GatherND",
     [](Call& c) -> Outputs { return gather_nd(c[0], c[1], c.integer("batch_dims", 0)); }},
    {"OneHot", one_hot, "a constant depth"},
    {"ReverseSequence", reverse_sequence},
    {"Scatter", scatter_along_axis},
    {"ScatterElements", scatter_along_axis},
    {"ScatterND",
     [](Call& c) -> Outputs { return scatter_nd(c[0], c[1], c[2], combination_of(c)); }},
    {"TensorScatter", update_cache},
    {"TopK", top_k},
    {"Trilu", triangle},
};

}  // namespace

std::span<const Operator> indexing_operators() { return kIndexingOperators; }

}  // namespace ingot::onnx
