// Runs the passes that help integers too, and takes apart the operations that only floats have.
#include "compiler/quantize/prepare.h"

#include "compiler/ops/ops.h"
#include "compiler/passes/passes.h"

namespace ingot::quant {
namespace {

// kernels/recurrent/recurrent.fbs has the formulas. The gates that share a function share a sum, so
// that its range can suit that function.
Value expand_gates(Value node, const Function& function) {
  const Value state = node->inputs[2];
  const std::int64_t width = state->shape()[1];
  const auto part = [&](Value x, std::int64_t first, std::int64_t count = 1) {
    return slice(x, 1, first * width, count * width);
  };
  const auto sum = [&](std::int64_t first, std::int64_t count) {
    return add(part(node->inputs[0], first, count), part(node->inputs[1], first, count));
  };
  const Value gates = elementwise(fn::kSigmoid, {sum(0, function == fn::kGru ? 2 : 3)});
  if (function == fn::kLstmHidden) return multiply(part(gates, 1), elementwise(fn::kTanh, {state}));
  if (function == fn::kLstmCell) {
    const Value fresh = multiply(part(gates, 0), elementwise(fn::kTanh, {sum(3, 1)}));
    return add(multiply(part(gates, 2), state), fresh);
  }
  const Value recalled = multiply(part(gates, 1), part(node->inputs[1], 2));
  const Value candidate = elementwise(fn::kTanh, {add(part(node->inputs[0], 2), recalled)});
  return add(candidate, multiply(part(gates, 0), subtract(state, candidate)));
}

Value expand_log_softmax(Value x, std::size_t axis) {
  const AxisList axes{static_cast<std::int64_t>(axis)};
  const Value below = subtract(x, reduce(fn::kMax, x, axes, true));
  return subtract(
      below, elementwise(fn::kLog, {reduce(fn::kSum, elementwise(fn::kExp, {below}), axes, true)}));
}

// Makes constant weights the second operand and one matrix, and a computed bias an addition.
Value normalize_matmul(Value node, const op::Matmul& product) {
  Value a = node->inputs[0], b = node->inputs[1];
  const Value bias = node->inputs.size() > 2 ? node->inputs[2] : nullptr;
  const auto is_matrix = [](Value x) {
    return x->is_constant() && count_between(x->shape(), 0, x->rank() - 2) == 1;
  };
  const auto as_matrix = [](Value x) {
    return reshape(x, extents_between(x->shape(), x->rank() - 2, x->rank()));
  };
  if (is_matrix(b) && (bias == nullptr || bias->is_constant()))
    return reshape(matmul(a, as_matrix(b), bias, product), node->shape());
  const Value sums = !is_matrix(a)
                         ? matmul(a, is_matrix(b) ? as_matrix(b) : b, nullptr, product)
                         : swap_last_axes(matmul(product.b_is_transposed ? b : swap_last_axes(b),
                                                 as_matrix(a), nullptr, {.b_is_transposed = true}));
  return reshape(bias != nullptr ? add(sums, bias) : sums, node->shape());
}

Value take_apart(Value node) {
  if (node->element() != Type::kFloat32) return nullptr;
  const Values& inputs = node->inputs;
  if (const auto* gates = node->as<op::Gates>()) return expand_gates(node, gates->function);
  if (const auto* how = node->as<op::Softmax>(); how != nullptr && how->log)
    return expand_log_softmax(inputs[0], how->axis);
  if (node->is(fn::kDiv) && (!inputs[0]->is_constant() || inputs[0]->count() != 1))
    return multiply(inputs[0], divide(scalar(node, 1), inputs[1]));
  const auto* product = node->as<op::Matmul>();
  return product != nullptr ? normalize_matmul(node, *product) : nullptr;
}

Value unfuse_activation(Value node) {
  const Activation* activation = node->op->fused_activation();
  if (node->element() != Type::kFloat32 || activation == nullptr || *activation == Activation{})
    return nullptr;
  return clamp(node->graph->add(node->op->with_activation({}), node->inputs, node->type),
               *activation);
}

}  // namespace

void prepare(Graph& graph) {
  for (const Pass& pass : all_passes()) {
    if (pass.phase == PassPhase::kSimplify && pass.run != halve_tables) pass.run(graph);
  }
  for (const auto pass : {tabulate_pixels, delay_dequantization, use_integer_kernels}) pass(graph);
  // The weights will be rounded anew, so scaling them loses nothing.
  graph.stored_weights() = {.file_bytes = graph.stored_weights().file_bytes,
                            .has_int4 = graph.stored_weights().has_int4};
  for (const auto pass :
       {sink_transposes, take_last_state, recognize_spectra, absorb_transposes, fold_padding,
        fold_scale_and_bias, expand_transposed_convolutions, multiply_pointwise})
    pass(graph);
  graph.rewrite(unfuse_activation);
  graph.rewrite(take_apart);
  graph.rewrite([](Value /*node*/) { return nullptr; });
}

}  // namespace ingot::quant
