// The builders of views, and the rules that drop a redundant view or merge two into one.
#include "compiler/ir/view.h"

#include <algorithm>
#include <optional>
#include <vector>

#include "compiler/ir/shapes.h"

namespace ingot {

Value reshape(Value x, Shape shape) {
  const Shape asked = shape;
  if (const auto free = std::ranges::find(shape, -1); free != shape.end()) {
    *free = 1;
    const std::int64_t rest = count_elements(shape);
    *free = rest != 0 ? x->count() / rest : 0;
  }
  require(count_elements(shape) == x->count(), "cannot reshape {} to {}", to_string(x->shape()),
          to_string(asked));
  return shape == x->shape() ? x
                             : x->graph->add(op::View{}, {x}, x->type.moved_to(std::move(shape)));
}

Value squeeze(Value x, const AxisList& axes) {
  const std::vector<bool> is_dropped = resolve_axes(axes, x->rank());
  Shape shape;
  for (std::size_t axis = 0; axis < x->rank(); ++axis) {
    require(!is_dropped[axis] || x->shape()[axis] == 1, "cannot squeeze axis {} of {}", axis,
            to_string(x->shape()));
    if (!is_dropped[axis]) shape.push_back(x->shape()[axis]);
  }
  return reshape(x, shape);
}

Value unsqueeze(Value x, const AxisList& axes) {
  Shape shape;
  auto extent = x->shape().begin();
  for (const bool is_new : resolve_axes(axes, x->rank() + axes.size()))
    shape.push_back(is_new ? 1 : *extent++);
  return reshape(x, shape);
}

Value with_quantization(Value x, std::optional<Quantization> quantization) {
  if (quantization && !quantization->is_per_tensor()) {
    require(quantization->axis < x->rank() &&
                std::ssize(quantization->scales) == x->shape()[quantization->axis],
            "{} scales do not fit axis {} of {}", quantization->scales.size(), quantization->axis,
            to_string(x->shape()));
  }
  return x->graph->add(op::View{}, {x}, {x->element(), x->shape(), std::move(quantization)});
}

Value as_view(const Node& node) { return node.graph->add(op::View{}, {node.inputs[0]}, node.type); }

bool op::View::has_valid_type(const Node& node) const {
  return node.type.bytes() == node.inputs[0]->type.bytes();
}

Value op::View::simplify(const Node& node) const {
  const Value x = node.inputs[0];
  if (x->type == node.type) return x;
  return x->is<op::View>() ? node.graph->add(op::View{}, x->inputs, node.type) : nullptr;
}

std::size_t op::View::picked_inputs(const Node& /*node*/) const { return 1; }

bool op::View::trace_source(const Node& node, Source& /*source*/) const {
  return node.element() == node.inputs[0]->element();
}

}  // namespace ingot
