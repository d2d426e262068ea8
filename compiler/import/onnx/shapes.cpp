// Imports the ONNX operators that create constants or rearrange elements without arithmetic.
#include <algorithm>
#include <cmath>

#include "compiler/import/onnx/operators.h"

namespace ingot::onnx {
namespace {

Value integer_list(Call& call, const Shape& values) {
  return call.graph().add_constant(Tensor::of({std::ssize(values)}, values));
}

Outputs constant(Call& call) {
  Graph& graph = call.graph();
  if (auto value = call.find<Tensor>("value")) return graph.add_constant(*std::move(value));
  if (const auto value = call.find<float>("value_float"))
    return scalar(graph, Type::kFloat32, *value);
  if (const auto value = call.find<std::int64_t>("value_int"))
    return reshape(integer_list(call, {*value}), {});
  if (const auto values = call.find<std::vector<float>>("value_floats"))
    return graph.add_constant(Tensor::of({std::ssize(*values)}, *values));
  if (const auto values = call.find<Shape>("value_ints")) return integer_list(call, *values);
  fail("string and sparse constants are not supported");
}

Outputs constant_of_shape(Call& call) {
  const Tensor value = call.find<Tensor>("value").value_or(Tensor::of<float>({}, {0}));
  return sized::broadcast_to(reshape(call.graph().add_constant(value), {}), call.sizes(0));
}

// Builds an int64 Range by checked integer addition. A double cannot hold every int64 exactly, and
// the difference between the start and the end may overflow an int64.
Value int64_range(Call& call) {
  const auto [start, end, step] =
      std::array{call.constant(0).integers()[0], call.constant(1).integers()[0],
                 call.constant(2).integers()[0]};
  Shape values;
  for (std::int64_t next = start; step > 0 ? next < end : next > end;) {
    require(std::ssize(values) < limits::kTableElements, "it is too long");
    values.push_back(next);
    if (__builtin_add_overflow(next, step, &next)) break;
  }
  return integer_list(call, values);
}

Outputs range(Call& call) {
  call.ignore("stash_type");  // This attribute affects only 16-bit floats.
  if (!is_float(call[0]->element()) && !(call[0]->is_constant() && call[1]->is_constant()))
    return sized::range(call.graph(), call.sizes(0).at(0), call.sizes(1).at(0),
                        call.whole_number(2), call[0]->element());
  const double start = call.number(0);
  const double step = call.number(2);
  const double count = std::max(0.0, std::ceil((call.number(1) - start) / step));
  require(step != 0 && count <= limits::kTableElements, "its step is zero, or it is too long");
  if (call[0]->element() == Type::kInt64) return int64_range(call);
  std::vector<double> values(static_cast<std::size_t>(count));
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = start + static_cast<double>(i) * step;
  return call.graph().add_constant(
      Tensor::from_numbers(call[0]->element(), {std::ssize(values)}, values));
}

Outputs shape(Call& call) {
  return slice_between(vector_of(call.graph(), extents_of(call[0]), Type::kInt64), 0,
                       call.integer("start", 0), call.integer("end", INT64_MAX), 1);
}

Outputs dropout(Call& call) {
  call.ignore("ratio");
  call.ignore("seed");
  require(call.optional(2) == nullptr || call.number(2) == 0,
          "it is in training mode; export the model in evaluation mode");
  if (call.opset() < 10) return call[0];
  return Values{call[0],
                sized::broadcast_to(scalar(call.graph(), Type::kBool, 1), extents_of(call[0]))};
}

Outputs reshape(Call& call) {
  Sizes shape = call.size_list("shape", 1);
  const bool zero_copies = !call.flag("allowzero");
  for (std::size_t axis = 0; axis < std::min(shape.size(), call[0]->rank()); ++axis) {
    if (shape[axis] == 0 && zero_copies) shape[axis] = extents_of(call[0])[axis];
  }
  return sized::reshape(call[0], shape);
}

Outputs flatten(Call& call) {
  const Shape& shape = call[0]->shape();
  const std::int64_t axis = call.integer("axis", 1);
  const std::size_t at =
      axis == std::ssize(shape) ? shape.size() : resolve_axis(axis, shape.size());
  if (!is_bounded(call[0]))
    return ingot::reshape(call[0],
                          {count_between(shape, 0, at), count_between(shape, at, shape.size())});
  Sizes sides{1, 1};
  for (std::size_t i = 0; const Size& extent : extents_of(call[0])) {
    Size& side = sides[i++ < at ? 0 : 1];
    side = side * extent;
  }
  return sized::reshape(call[0], sides);
}

Outputs squeeze(Call& call) {
  // An empty `axes` attribute squeezes every axis of extent 1, as a missing one does. An empty
  // `axes` input, however, squeezes no axis.
  const std::optional<AxisList> axes = call.list("axes", 1);
  if (axes && (!axes->empty() || call.optional(1) != nullptr))
    return sized::squeeze(call[0], *axes);
  return sized::squeeze_all(call[0]);
}

Outputs transpose(Call& call) {
  AxisList reversed = all_axes(call[0]->rank());
  std::ranges::reverse(reversed);
  return ingot::transpose(call[0], call.find<AxisList>("perm").value_or(reversed));
}

Outputs slice(Call& call) {
  const Sizes starts = call.size_list("starts", 1, true);
  const Sizes ends = call.size_list("ends", 2, true);
  const AxisList axes = call.list("axes", 3).value_or(all_axes(starts.size()));
  const Shape steps = call.list("steps", 4).value_or(Shape(starts.size(), 1));
  require(
      ends.size() == starts.size() && axes.size() == starts.size() && steps.size() == starts.size(),
      "its starts, ends, axes and steps differ in length");
  Value x = call[0];
  resolve_axes(axes, x->rank());
  for (std::size_t i = 0; i < starts.size(); ++i) {
    const std::size_t axis = resolve_axis(axes[i], x->rank());
    // Unlike Python, ONNX clamps a start before the first element to the first element even when
    // the step is negative.
    const Size first = steps[i] < 0 ? larger_of(starts[i], 0 - extents_of(x)[axis]) : starts[i];
    x = sized::slice_between(x, axis, first, ends[i], steps[i]);
  }
  return x;
}

Outputs split(Call& call) {
  const std::int64_t axis = call.integer("axis", 0);
  const std::int64_t parts =
      call.integer("num_outputs", static_cast<std::int64_t>(call.output_count()));
  require(std::cmp_equal(parts, call.output_count()), "it has {} outputs, not {}",
          call.output_count(), parts);
  Shape sizes = call.list("split", 1).value_or(Shape());
  if (sizes.empty()) {
    const std::int64_t extent = call[0]->shape()[resolve_axis(axis, call[0]->rank())];
    const std::int64_t size = (extent + parts - 1) / parts;
    for (std::int64_t i = 0; i < parts; ++i)
      sizes.push_back(std::clamp<std::int64_t>(extent - i * size, 0, size));
  }
  return ingot::split(call[0], axis, sizes);
}

Outputs concatenation(Call& call) {
  Values parts = call.inputs();
  // PyTorch's dynamo exporter appends an int64 constant to an embedding bag's int32 offsets, so
  // such a constant is converted to int32.
  if (parts[0]->element() == Type::kInt32 && parts.back()->element() == Type::kInt64 &&
      parts.back()->is_constant()) {
    const Tensor last = parts.back()->tensor();
    parts.back() =
        call.graph().add_constant(Tensor::from_numbers(Type::kInt32, last.shape, last.numbers()));
  }
  return concat(parts, call.get<std::int64_t>("axis"));
}

Outputs expand(Call& call) {
  Sizes extents = call.sizes(1);
  if (const std::optional<Shape> shape = constants_in(extents); shape && !is_bounded(call[0]))
    return broadcast_to(call[0], broadcast_shapes(call[0]->shape(), *shape));
  const Sizes own = extents_of(call[0]);
  if (extents.size() < own.size()) extents.insert(extents.begin(), own.size() - extents.size(), 1);
  std::transform(own.rbegin(), own.rend(), extents.rbegin(), extents.rbegin(),
                 [](const Size& has, const Size& asked) { return asked == 1 ? has : asked; });
  return sized::broadcast_to(call[0], extents);
}

Outputs size(Call& call) {
  if (!is_bounded(call[0])) return ingot::reshape(integer_list(call, {call[0]->count()}), {});
  return extents_of(sized::reshape(call[0], {-1}))[0].value(call.graph(), Type::kInt64);
}

std::int64_t block_size(Call& call) {
  const auto block = call.get<std::int64_t>("blocksize");
  require(call[0]->rank() == 4 && block >= 1 && block <= 1 << 15,
          "it needs an image and a positive block size");
  return block;
}

// Returns whether, along the channel axis, the position within a block varies more slowly than the
// channel (mode DCR) rather than faster (mode CRD).
bool has_blocks_first(Call& call) {
  const std::string mode = call.text("mode", "DCR");
  require(mode == "DCR" || mode == "CRD", "mode '{}' is not supported", mode);
  return mode == "DCR";
}

Outputs depth_to_space(Call& call) {
  const std::int64_t b = block_size(call);
  const Shape& s = call[0]->shape();
  const Value moved = has_blocks_first(call)
                          ? ingot::transpose(ingot::reshape(call[0], {s[0], b, b, -1, s[2], s[3]}),
                                             AxisList{0, 3, 4, 1, 5, 2})
                          : ingot::transpose(ingot::reshape(call[0], {s[0], -1, b, b, s[2], s[3]}),
                                             AxisList{0, 1, 4, 2, 5, 3});
  return ingot::reshape(moved, {s[0], -1, s[2] * b, s[3] * b});
}

Outputs space_to_depth(Call& call) {
  const std::int64_t b = block_size(call);
  const Shape& s = call[0]->shape();
  const Value blocks = ingot::reshape(call[0], {s[0], s[1], s[2] / b, b, s[3] / b, b});
  const AxisList order =
      has_blocks_first(call) ? AxisList{0, 3, 5, 1, 2, 4} : AxisList{0, 1, 3, 5, 2, 4};
  return ingot::reshape(ingot::transpose(blocks, order), {s[0], -1, s[2] / b, s[3] / b});
}

constexpr Operator kShapeOperators[] = {
    {"Concat", concatenation},
    {"Constant", constant, "no strings or sparse tensors"},
    {"ConstantOfShape", constant_of_shape},
    {"DepthToSpace", depth_to_space},
    {"Dropout", dropout, "not in training mode"},
    {"Expand", expand},
    {"Flatten", flatten},
    {"Identity", [](Call& c) -> Outputs { return c[0]; }, "", true},
    {"Range", range, "a constant step; bounds that are constants or follow from lengths"},
    {"Reshape", reshape},
    {"Shape", shape},
    {"Size", size},
    {"Slice", slice},
    {"SpaceToDepth", space_to_depth},
    {"Split", split},
    {"Squeeze", squeeze},
    {"Tile", [](Call& c) -> Outputs { return sized::tile(c[0], c.sizes(1)); }},
    {"Transpose", transpose},
    {"Unsqueeze", [](Call& c) -> Outputs { return unsqueeze(c[0], c.required_list("axes", 1)); }},
};

}  // namespace

std::span<const Operator> shape_operators() { return kShapeOperators; }

}  // namespace ingot::onnx
