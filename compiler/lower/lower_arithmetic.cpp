#include <ingot/kernels.h>

#include "compiler/graph/build.h"
#include "compiler/lower/requantization.h"
#include "compiler/lower/strides.h"
#include "kernels/elementwise/elementwise_generated.h"
#include "kernels/elementwise/quantized_generated.h"
#include "kernels/recurrent/recurrent_generated.h"
#include "kernels/reduce/reduce_generated.h"
#include "kernels/scan/scan_generated.h"
#include "kernels/softmax/softmax_generated.h"
#include "kernels/topk/topk_generated.h"

namespace ingot {
namespace {

// Parameters that see `shape` as [outer][count][inner], with the axes from `first` to before `end`
// in the middle.
template <typename Params>
Params lines_of(const Shape& shape, std::size_t first, std::size_t end) {
  return {.outer = narrow(count_between(shape, 0, first)),
          .count = narrow(count_between(shape, first, end)),
          .inner = narrow(count_between(shape, end, shape.size()))};
}

// Appends the node's inputs to `inputs`, and returns the walk that broadcasts them.
std::vector<fb::Axis> broadcast_inputs(Lowering& to, const Node& node, Operands& inputs) {
  std::vector<Shape> strides;
  for (const Value input : node.inputs) {
    // Exporters often spell one number out to the full shape.
    const bool is_one_number = uniform_value(input).has_value();
    strides.push_back(broadcast_strides(is_one_number ? Shape{} : input->shape(), node.rank()));
    inputs.emplace_back(
        is_one_number
            ? to.add_constant(
                  input->element(),
                  to_bytes(std::span(*input->data).first(element_bytes(input->element()))))
            : to.access(input));
  }
  return walk_over(node.shape(), strides);
}

}  // namespace

void lower_op(Lowering& to, const Node& node, const op::Elementwise& op) {
  Operands inputs;
  const fb::ElementwiseT params{.axes = broadcast_inputs(to, node, inputs)};
  const bool divides = op.function == fn::kDiv || op.function == fn::kRem ||
                       op.function == fn::kMod || op.function == fn::kPow;
  to.add_step(node, *op.kernel, serialize_params(params), std::move(inputs), op.function.precision)
      .can_fail = divides && !is_float(node.element());
}

void lower_op(Lowering& to, const Node& node, const op::IntegerElementwise& op) {
  Operands inputs;
  Factors factors = factors_of(op.integer);
  const fb::QuantizedElementwiseT params{
      .axes = broadcast_inputs(to, node, inputs),
      .a_zero_point = static_cast<std::int8_t>(op.integer.input_zero_point),
      .b_zero_point = static_cast<std::int8_t>(op.integer.weight_zero_point),
      .multipliers = std::move(factors.multipliers),
      .shifts = std::move(factors.shifts),
      .requantization = requantization_of(op.integer, op.activation)};
  to.add_step(node, kernel_for(fmt::format("elementwise_q{}", op.function.name), {Type::kInt8}),
              serialize_params(params), std::move(inputs), Precision::kMoves);
}

void lower_op(Lowering& to, const Node& node, const op::Reduce& op) {
  auto params = lines_of<fb::ReduceT>(node.inputs[0]->shape(), op.first, op.end);
  params.last_of_ties = op.last_of_ties;
  Operands inputs{to.access(node.inputs[0])};
  if (op.integer) {
    params.input_zero_point = static_cast<std::int8_t>(op.integer->input_zero_point);
    params.requantization = lower_requantization(to, *op.integer, {}, inputs);
  }
  to.add_step(node, *op.kernel, serialize_params(params), std::move(inputs), op.function.precision);
}

void lower_op(Lowering& to, const Node& node, const op::Scan& op) {
  auto params = lines_of<fb::ScanT>(node.shape(), op.axis, op.axis + 1);
  params.is_exclusive = op.is_exclusive;
  params.is_reversed = op.is_reversed;
  to.add_step(node, *op.kernel, serialize_params(params), {to.access(node.inputs[0])},
              Precision::kRounds);
}

void lower_op(Lowering& to, const Node& node, const op::TopK& op) {
  const Value x = node.inputs[0];
  const fb::TopKT params{.lines = narrow(x->count() / x->shape().back()),
                         .count = narrow(x->shape().back()),
                         .k = narrow(node.shape().back()),
                         .takes_largest = op.takes_largest};
  to.add_step(node, kernel_for("topk", {x->element()}), serialize_params(params), {to.access(x)},
              Precision::kMoves);
}

void lower_op(Lowering& to, const Node& node, const op::Gates& op) {
  const fb::RecurrentT params{.batch = narrow(node.shape()[0]), .width = narrow(node.shape()[1])};
  to.add_step(
      node, *op.kernel, serialize_params(params),
      {to.access_in_place(node.inputs[0]), to.access(node.inputs[1]), to.access(node.inputs[2])},
      Precision::kRounds);
}

void lower_op(Lowering& to, const Node& node, const op::Softmax& op) {
  auto params = lines_of<fb::SoftmaxT>(node.shape(), op.axis, op.axis + 1);
  params.log = op.log;
  to.add_step(node, kernels::softmax_f32, serialize_params(params), {to.access(node.inputs[0])},
              Precision::kRounds);
}

void lower_op(Lowering& to, const Node& node, const op::IntegerSoftmax& op) {
  const fb::QuantizedSoftmaxT params{.lines = narrow(node.count() / node.shape().back()),
                                     .count = narrow(node.shape().back()),
                                     .scale = static_cast<float>(op.integer.scales[0]),
                                     .requantization = requantization_of(op.integer, {})};
  to.add_step(node, kernels::softmax_i8, serialize_params(params),
              {to.access(node.inputs[0]), to.access(node.inputs[1])}, Precision::kMoves);
}

void lower_op(Lowering& to, const Node& node, const op::Couple& /*op*/) {
  const fb::PairwiseCouplingT params{.rows = narrow(node.shape()[0]),
                                     .classes = narrow(node.shape()[1])};
  to.add_step(node, kernels::softmax_pairs_f32, serialize_params(params),
              {to.access(node.inputs[0])}, Precision::kRounds);
}

}  // namespace ingot
