#include <ingot/kernels.h>

#include "compiler/graph/build.h"
#include "compiler/lower/requantization.h"
#include "compiler/lower/split.h"
#include "compiler/lower/strides.h"
#include "kernels/elementwise/chain_generated.h"
#include "kernels/elementwise/elementwise_generated.h"
#include "kernels/elementwise/quantized_generated.h"
#include "kernels/recurrent/recurrent_generated.h"
#include "kernels/reduce/loops.h"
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

// Adds a step whose inputs broadcast, and gives `params` their walk.
template <typename Params>
Step& add_broadcasting(Lowering& to, const Node& node, const Kernel& kernel, Params params,
                       Precision precision) {
  Operands inputs;
  std::vector<Shape> strides;
  std::vector<Strided> operands;
  for (const Value input : node.inputs) {
    // Exporters often spell one number out to the full shape.
    const bool is_one_number = uniform_value(input).has_value();
    strides.push_back(broadcast_strides(is_one_number ? Shape{} : input->shape(), node.rank()));
    operands.push_back({strides.back(), input->element()});
    inputs.emplace_back(
        is_one_number
            ? to.add_constant(
                  input->element(),
                  to_bytes(std::span(*input->data).first(element_bytes(input->element()))))
            : to.access(input));
  }
  operands.push_back({dense_strides(node.shape()), node.element()});
  params.axes = walk_over(node.shape(), strides);
  Step& step = to.add_step(node, kernel, serialize_params(params), std::move(inputs), precision);
  step.rows = split_walk(node.shape(), operands, strides.size(), varying(params, &Params::axes));
  return step;
}

// How `reduce_accumulate` gives the same result, if it can.
std::optional<fb::AccumulateT> as_accumulation(const op::Reduce& op, const fb::ReduceT& params) {
  if (op.integer) {
    return fb::AccumulateT{.input_zero_point = params.input_zero_point,
                           .requantization = params.requantization};
  }
  for (const auto& [kernel, fold] : {std::pair(&kernels::reduce_sum_f32, fb::Fold::Sum),
                                     std::pair(&kernels::reduce_mean_f32, fb::Fold::Mean),
                                     std::pair(&kernels::reduce_max_f32, fb::Fold::Max)}) {
    if (op.kernel == kernel) return fb::AccumulateT{.fold = fold, .chunk = kernels::reduce::kChunk};
  }
  return std::nullopt;
}

std::shared_ptr<const Edges> edges_of(const Node& node, const Function& function) {
  const auto is_one_of = [&](std::initializer_list<Function> functions) {
    return std::ranges::count(functions, function) != 0;
  };
  std::vector<double> values;
  if (is_one_of({fn::kEqual, fn::kLess, fn::kLessEqual, fn::kMin, fn::kMax, fn::kClamp})) {
    for (const Value input : node.inputs) {
      if (input->is_constant()) std::ranges::copy(input->tensor().numbers(), back_inserter(values));
    }
    return edges_at(values, function == fn::kClamp ? 1 : 2);
  }
  const bool quantizes = is_one_of({fn::kQuantizeEven, fn::kQuantizeAway});
  const bool truncates = function == fn::kCast && node.inputs[0]->element() == Type::kFloat32 &&
                         !is_float(node.element());
  if (!quantizes && !truncates && !is_one_of({fn::kFloor, fn::kCeil, fn::kRound, fn::kSign}))
    return nullptr;
  const double unit =
      quantizes && node.inputs[1]->is_constant() ? node.inputs[1]->tensor().numbers()[0] : 1;
  for (const double steps : {-1.5, -1.0, -0.5, 0.5, 1.0, 2.5}) values.push_back(steps * unit);
  return edges_at(values);
}

}  // namespace

void lower_op(Lowering& to, const Node& node, const op::Elementwise& op) {
  const bool divides = op.function == fn::kDiv || op.function == fn::kRem ||
                       op.function == fn::kMod || op.function == fn::kPow;
  Step& step = add_broadcasting(to, node, *op.kernel, fb::ElementwiseT{}, op.function.precision);
  step.can_fail = divides && !is_float(node.element());
  step.edges = edges_of(node, op.function);
}

void lower_op(Lowering& to, const Node& node, const op::Chain& op) {
  fb::ChainT params{.inputs = static_cast<std::uint8_t>(node.inputs.size())};
  for (const auto& [function, from] : op.links)
    params.links.emplace_back(static_cast<fb::Function>(function), from[0], from[1], from[2]);
  for (const std::uint32_t bits : op.constants)
    params.constants.push_back(std::bit_cast<float>(bits));
  add_broadcasting(to, node, kernels::elementwise_chain_f32, params, op.precision);
}

void lower_op(Lowering& to, const Node& node, const op::IntegerElementwise& op) {
  Factors factors = factors_of(op.integer);
  const fb::QuantizedElementwiseT params{
      .a_zero_point = static_cast<std::int8_t>(op.integer.input_zero_point),
      .b_zero_point = static_cast<std::int8_t>(op.integer.weight_zero_point),
      .multipliers = std::move(factors.multipliers),
      .shifts = std::move(factors.shifts),
      .requantization = requantization_of(op.integer, op.activation)};
  add_broadcasting(to, node,
                   kernel_for(fmt::format("elementwise_q{}", op.function.name), {Type::kInt8}),
                   params, Precision::kMoves);
}

void lower_op(Lowering& to, const Node& node, const op::Reduce& op) {
  auto params = lines_of<fb::ReduceT>(node.inputs[0]->shape(), op.first, op.end);
  params.last_of_ties = op.last_of_ties;
  Operands inputs{to.access(node.inputs[0])};
  if (op.integer) {
    params.input_zero_point = static_cast<std::int8_t>(op.integer->input_zero_point);
    params.requantization = lower_requantization(to, *op.integer, {}, inputs);
  }
  Step& step = to.add_step(node, *op.kernel, serialize_params(params), std::move(inputs),
                           op.function.precision);
  if (op.function.precision == Precision::kExact) step.edges = edges_at();
  if (const auto running = as_accumulation(op, params); running && op.first <= 1)
    step.rows = split_reduction(node, op.first, op.end, *running);
  if (!step.rows)
    step.rows =
        split_items(node.inputs[0], node, params.outer, varying(params, &fb::ReduceT::outer));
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
              Precision::kMoves)
      .edges = edges_at();
}

void lower_op(Lowering& to, const Node& node, const op::Gates& op) {
  const fb::RecurrentT params{.batch = narrow(node.shape()[0]), .width = narrow(node.shape()[1])};
  to.add_step(node, *op.kernel, serialize_params(params),
              {to.access(node.inputs[0]), to.access(node.inputs[1]), to.access(node.inputs[2])},
              Precision::kRounds);
}

void lower_op(Lowering& to, const Node& node, const op::Softmax& op) {
  auto params = lines_of<fb::SoftmaxT>(node.shape(), op.axis, op.axis + 1);
  params.log = op.log;
  to.add_step(node, kernels::softmax_f32, serialize_params(params), {to.access(node.inputs[0])},
              Precision::kRounds)
      .rows =
      split_items(node.inputs[0], node, params.outer, varying(params, &fb::SoftmaxT::outer));
}

void lower_op(Lowering& to, const Node& node, const op::IntegerSoftmax& op) {
  const fb::QuantizedSoftmaxT params{.lines = narrow(node.count() / node.shape().back()),
                                     .count = narrow(node.shape().back()),
                                     .scale = static_cast<float>(op.integer.scales[0]),
                                     .requantization = requantization_of(op.integer, {})};
  to.add_step(node, kernels::softmax_i8, serialize_params(params),
              {to.access(node.inputs[0]), to.access(node.inputs[1])}, Precision::kMoves)
      .rows = split_items(node.inputs[0], node, params.lines,
                          varying(params, &fb::QuantizedSoftmaxT::lines));
}

void lower_op(Lowering& to, const Node& node, const op::Couple& /*op*/) {
  const fb::PairwiseCouplingT params{.rows = narrow(node.shape()[0]),
                                     .classes = narrow(node.shape()[1])};
  to.add_step(node, kernels::softmax_pairs_f32, serialize_params(params),
              {to.access(node.inputs[0])}, Precision::kRounds);
}

}  // namespace ingot
