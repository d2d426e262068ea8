// Fuses a float addition into the matmul or convolution that produces one of its operands:
//
//   add(conv(x, w, b), y)  ->  conv(x, w, b, y) with `y` as the residual
#include "compiler/ops/ops.h"
#include "compiler/passes/passes.h"
#include "compiler/passes/producer.h"

namespace ingot {
namespace {

// Fuses the addition `node` into the product that is its input number `side`. The other input
// becomes the residual. Returns null if it cannot.
Value fuse(Value node, std::size_t side) {
  const Value product = sole_producer(node->inputs[side]);
  const Value other = node->inputs[1 - side];
  if (product == nullptr || !product->op->weight_channel_axis() || product->inputs.size() > 3 ||
      *product->op->fused_activation() != Activation{} || product->count() != node->count() ||
      other->count() != node->count())
    return nullptr;
  const bool may_be_depthwise = product->is<op::Conv>() && product->inputs[1]->shape()[3] == 1;
  if (may_be_depthwise) return nullptr;
  Values inputs = product->inputs;
  if (inputs.size() == 2)
    inputs.push_back(broadcast_to(scalar(node, 0), {product->shape().back()}));
  inputs.push_back(reshape(other, product->shape()));
  node->graph->set_name(product->name);
  return reshape(node->graph->add(product->op, inputs, product->type), node->shape());
}

}  // namespace

void fuse_residuals(Graph& graph) {
  graph.rewrite([](Value node) -> Value {
    if (!node->is(fn::kAdd) || node->element() != Type::kFloat32) return nullptr;
    // Try the later input first, because the other input has already been computed when it runs.
    const std::size_t later = node->inputs[1]->id > node->inputs[0]->id ? 1 : 0;
    const Value fused = fuse(node, later);
    return fused != nullptr ? fused : fuse(node, 1 - later);
  });
}

}  // namespace ingot
