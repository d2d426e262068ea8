// Builds strided copy steps, and chooses their shaders.
#include "compiler/ops/copy.h"

#include <ingot/kernels.h>

#include <algorithm>

#include "compiler/ops/repeat.h"
#include "compiler/ops/slice.h"
#include "compiler/ops/transpose.h"
#include "compiler/program/lowering.h"
#include "compiler/program/recipe.h"
#include "compiler/program/split.h"
#include "compiler/program/strides.h"
#include "format/write.h"
#include "kernels/copy/copy_generated.h"
#include "kernels/entry/entry.h"

namespace ingot {

Reading reading_of(Value x) {
  if (const auto* transpose = x->as<op::Transpose>()) {
    const Reading inner = reading_of(x->inputs[0]);
    Reading from = inner;
    for (std::size_t axis = 0; axis < x->rank(); ++axis)
      from.strides[axis] = inner.strides[transpose->order[axis]];
    return from;
  }
  if (const auto* slice = x->as<op::Slice>()) {
    Reading from = reading_of(x->inputs[0]);
    for (std::size_t axis = 0; axis < x->rank(); ++axis) {
      from.origin += slice->starts[axis] * from.strides[axis];
      from.strides[axis] *= slice->steps[axis];
    }
    return from;
  }
  if (x->is<op::Repeat>())
    return {x->inputs[0], 0, broadcast_strides(x->inputs[0]->shape(), x->rank())};
  return {x, 0, dense_strides(x->shape())};
}

Step& add_copy(Lowering& to, const Node& node, const Reading& from, const Shape& shape,
               std::int64_t first) {
  const std::size_t size = element_bytes(node.element());
  const Shape dense = dense_strides(node.shape());
  // Each operand covers only the byte range that the copy touches, so that the memory planner can
  // reuse the rest of its buffer.
  std::int64_t lowest = from.origin;
  for (std::size_t axis = 0; axis < shape.size(); ++axis)
    lowest += std::min<std::int64_t>(from.strides[axis], 0) * (shape[axis] - 1);
  const fb::CopyT params{.axes = walk_over(shape, {from.strides, dense}),
                         .origin = narrow(from.origin - lowest),
                         .element_bytes = static_cast<std::uint8_t>(size)};
  Access input = to.access(from.value);
  input.offset += static_cast<std::size_t>(lowest) * size;
  Step& step =
      to.add_step(node, kernels::copy, serialize_params(params), {input}, Precision::kMoves);
  input.bytes = step.footprint.inputs[0].bytes();
  step.inputs[0] = input;
  step.output.offset += static_cast<std::size_t>(first) * size;
  step.output.bytes = step.footprint.output.bytes();
  const SharedRows rows =
      split_walk(shape, {{from.strides, node.element()}, {dense, node.element()}}, 2,
                 varying(params, &fb::CopyT::axes));
  if (rows) widen_rows(*rows, node.shape(), shape, first);
  step.rows = rows;
  return step;
}

}  // namespace ingot

namespace ingot::spirv {

MaybeRecipe recipe_of(const Request& request, const fb::Copy& p) {
  const Axes axes = span_of(p.axes());
  const std::uint32_t count = count_positions(axes);
  const Constants constants =
      constants_of(axes) + Constants{{"kType", p.element_bytes()}, {"kOrigin", p.origin()}};
  const bool fills_words =
      axes.back().b() == 1 && request.footprint.output.elements.value() == count &&
      std::ranges::is_sorted(axes, std::greater(), &fb::Axis::b) &&
      (request.step.output.offset() | request.footprint.output.bytes()) % 4 == 0;
  if (fills_words) return each_result(request, "dense_copy", constants);
  return Recipe{"copy", constants + Constants{{"kCount", count}}, scattered(count), 0, false};
}

}  // namespace ingot::spirv
