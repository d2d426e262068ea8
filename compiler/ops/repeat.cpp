// The lowering of a repeat, which is a strided copy.
#include "compiler/ops/repeat.h"

#include "compiler/ir/shapes.h"
#include "compiler/ops/copy.h"

namespace ingot {

Value unfolded(Value x, std::int64_t elements) {
  constexpr std::int64_t kMostStored = 1024;
  return elements <= kMostStored ? x : x->graph->add(op::Repeat{}, {x}, x->type);
}

bool op::Repeat::has_valid_type(const Node& node) {
  const Value x = node.inputs[0];
  return x->rank() == node.rank() &&
         node.has_type(x->element(), broadcast_shapes(x->shape(), node.shape()));
}

void op::Repeat::lower(Lowering& to, const Node& node) {
  add_copy(to, node, reading_of(&node), node.shape());
}

}  // namespace ingot
