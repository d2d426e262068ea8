// The builders and lowering of concatenation, which becomes one strided copy for each input.
#include "compiler/ops/concat.h"

#include <optional>

#include "compiler/ir/parallel_axes.h"
#include "compiler/ir/shapes.h"
#include "compiler/ir/view.h"
#include "compiler/ops/copy.h"
#include "compiler/ops/transpose.h"
#include "compiler/program/lowering.h"
#include "compiler/program/strides.h"

namespace ingot {

Value concat(Values parts, std::int64_t axis) {
  require(!parts.empty(), "there is nothing to concatenate");
  const Value first = parts[0];
  const std::size_t at = resolve_axis(axis, first->rank());
  TensorType type = first->type.moved_to(first->shape());
  type.shape[at] = 0;
  for (const Value part : parts) {
    Shape expected = first->shape();
    if (part->rank() == first->rank()) expected[at] = part->shape()[at];
    require(part->element() == first->element() && part->shape() == expected,
            "cannot concatenate {} {} and {} {} on axis {}", to_string(first->element()),
            to_string(first->shape()), to_string(part->element()), to_string(part->shape()), at);
    type.shape[at] += part->shape()[at];
    if (part->type.quantization != type.quantization) type.quantization.reset();
  }
  std::erase_if(parts, [](Value part) { return part->count() == 0; });
  return first->graph->add(op::Concat{at}, std::move(parts), std::move(type));
}

Value stack(Values parts, std::int64_t axis) {
  for (Value& part : parts) part = unsqueeze(part, {axis});
  return concat(std::move(parts), axis);
}

Attributes op::Concat::attributes() const { return {{"axis", axis}}; }

bool op::Concat::has_valid_type(const Node& node) const {
  Shape shape = node.shape();
  std::int64_t total = 0;
  for (const Value part : node.inputs) {
    total += shape.at(axis) = part->shape().at(axis);
    if (!part->has_type(node.element(), shape)) return false;
  }
  return total == node.shape()[axis];
}

void op::Concat::lower(Lowering& to, const Node& node) const {
  const std::int64_t inner = dense_strides(node.shape())[axis];
  const auto bytes_of = [&](Value x) {
    return narrow(x->shape()[axis] * inner *
                  static_cast<std::int64_t>(element_bytes(x->element())));
  };
  std::int64_t first = 0;
  for (const Value part : node.inputs) {
    Step& step = add_copy(to, node, reading_of(part), part->shape(), first);
    if (step.output.bytes != part->type.bytes()) step.written = {bytes_of(part), bytes_of(&node)};
    first += part->shape()[axis] * inner;
  }
}

Value op::Concat::simplify(const Node& node) const {
  return node.inputs.size() == 1 ? as_view(node) : nullptr;
}

std::size_t op::Concat::picked_inputs(const Node& node) const { return node.inputs.size(); }

std::optional<InputAxes> op::Concat::parallel_axes(const ResultAxis& result) const {
  return result.same_axis_if(result.has_whole_periods(), result.node.inputs.size());
}

Value op::Concat::before_transpose(const Transposed& input) const {
  return input.rebuild_with_all_inputs(Concat{input.order[axis]});
}

}  // namespace ingot
