// Turns a convolution into a matmul if its patches are already contiguous rows in memory. That is
// true of a 1 x 1 convolution with stride 1, and of one whose window covers the whole image:
//
//   conv(x, w)  ->  reshape(matmul(reshape(x), transpose(w)))
#include "compiler/ops/ops.h"
#include "compiler/passes/passes.h"

namespace ingot {

void multiply_pointwise(Graph& graph) {
  graph.rewrite([&](Value node) -> Value {
    const auto* conv = node->as<op::Conv>();
    if (conv == nullptr || conv->groups != 1) return nullptr;
    // Such a product has the int16 kernel's only form already.
    if (node->element() == Type::kInt16 && !node->inputs[1]->is_constant()) return nullptr;
    const Value x = node->inputs[0];
    bool is_pointwise = true;
    bool covers_image = true;
    for (const std::size_t axis : {1U, 2U}) {
      const Sweep& s = conv->window.at(axis - 1);
      const std::int64_t extent = x->shape()[axis];
      if (s.before != 0) return nullptr;
      is_pointwise = is_pointwise && s.taps == 1 && s.stride == 1 && node->shape()[axis] == extent;
      covers_image =
          covers_image && s.taps == extent && s.span() == extent && node->shape()[axis] == 1;
    }
    if (!is_pointwise && !covers_image) return nullptr;
    const Value filters = reshape(node->inputs[1], {node->shape()[3], -1});
    const Value product =
        matmul(reshape(x, {-1, filters->shape()[1]}), filters,
               node->inputs.size() > 2 ? node->inputs[2] : nullptr,
               {.b_is_transposed = true, .activation = conv->activation, .integer = conv->integer});
    return graph.add(op::View{}, {product}, node->type);
  });
}

}  // namespace ingot
