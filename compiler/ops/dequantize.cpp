// The builder and type rule of the dequantisation placeholder, which has no lowering.
#include "compiler/ops/dequantize.h"

#include <optional>

#include "compiler/ir/parallel_axes.h"
#include "compiler/ops/functions.h"
#include "compiler/program/kernels.h"
#include "kernels/elementwise/elementwise_generated.h"

namespace ingot {

Value mark_dequantized(Value x) {
  require_kernel_for<fb::Elementwise>({{x->element()}, Type::kFloat32}, fn::kDequantize.name);
  return x->graph->add(op::Dequantize{}, {x}, {Type::kFloat32, x->shape()});
}

bool op::Dequantize::has_valid_type(const Node& node) const {
  return node.has_type(Type::kFloat32, node.inputs[0]->shape()) &&
         node.inputs[0]->type.quantization;
}

bool op::Dequantize::is_worth_folding(const Node& /*node*/) const { return false; }

std::optional<InputAxes> op::Dequantize::parallel_axes(const ResultAxis& result) const {
  const auto& scales = result.node.inputs[0]->type.quantization;
  return result.same_axis_if(scales && (scales->is_per_tensor() || scales->axis != result.axis));
}

}  // namespace ingot
