// Fuses a float clamp, such as a ReLU, into the matmul, convolution or pooling before it:
//
//   clamp(conv(x), 0, 6)  ->  conv(x) with the activation [0, 6]
#include <algorithm>

#include "compiler/ops/ops.h"
#include "compiler/passes/passes.h"
#include "compiler/passes/producer.h"

namespace ingot {

void fuse_activations(Graph& graph) {
  graph.rewrite([&](Value node) -> Value {
    const std::optional<Activation> bounds = bounds_of(node);
    const Value producer = bounds ? sole_producer(node->inputs[0]) : nullptr;
    if (!bounds || producer == nullptr) return nullptr;
    const Activation* activation = producer->op->fused_activation();
    if (activation == nullptr) return nullptr;
    const Op fused =
        producer->op->with_activation({std::clamp(activation->min, bounds->min, bounds->max),
                                       std::clamp(activation->max, bounds->min, bounds->max)});
    graph.set_name(producer->name);
    return reshape(graph.add(fused, producer->inputs, producer->type), node->shape());
  });
}

}  // namespace ingot
