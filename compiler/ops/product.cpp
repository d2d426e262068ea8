// Describes a matmul or a convolution in the same terms, and appends its step.
#include "compiler/ops/product.h"

#include "compiler/program/residual.h"

namespace ingot {
namespace {

fb::Window window_of_rows(std::uint32_t rows) {
  return {1, {1, 1, 1, 1, 1, 0}, {rows, rows, 1, 1, 1, 0}};
}

}  // namespace

Product Product::of_matmul(const Node& node) {
  const std::int64_t columns = node.shape().back();
  return {node,
          window_of_rows(narrow(node.count() / columns)),
          1,
          narrow(node.inputs[0]->shape().back()),
          narrow(columns),
          true};
}

Product Product::of_conv(const Node& node, const fb::Window& window, std::int64_t groups) {
  return {node,
          window,
          narrow(groups),
          narrow(node.inputs[1]->shape()[3]),
          narrow(node.shape()[3] / groups),
          false};
}

Matrices Product::weights() const {
  const Value all = node.inputs[1];
  return {all->element(), *all->data, channels(),
          Layout{depth(), node.op->weight_channel_axis() == 1 ? channels() : 1}};
}

void Product::add_step(Lowering& to, const Kernel& kernel, Operands operands,
                       const std::function<Bytes(const fb::Window&)>& params,
                       const std::function<std::uint64_t(std::uint32_t)>& scratch_bytes) const {
  Step& step = to.add_step(node, kernel, params(window), std::move(operands), Precision::kRounds);
  const SharedRows rows =
      is_matmul
          ? split_items(node.inputs[0], node, pixels(),
                        [params](std::uint32_t count) { return params(window_of_rows(count)); })
          : split_window(node, window, params);
  step.rows = with_residual(node, rows);
  to.add_scratch(step, rows.get(), pixels(), scratch_bytes);
}

}  // namespace ingot
