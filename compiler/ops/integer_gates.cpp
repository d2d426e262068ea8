// The builder, lowering and shader recipe of the integer LSTM's gates. A cell with a layer norm has
// no shader.
#include "compiler/ops/integer_gates.h"

#include <optional>
#include <string_view>

#include "compiler/ir/parallel_axes.h"
#include "compiler/program/fixed_point.h"
#include "compiler/program/kernels.h"
#include "compiler/program/lowering.h"
#include "compiler/program/recipe.h"
#include "format/write.h"
#include "kernels/recurrent/integer_lstm_generated.h"

namespace ingot {
namespace {

fb::GateFactor factor_of(double real) {
  const FixedPoint fixed = FixedPoint::of(real);
  return {fixed.multiplier, fixed.shift};
}

}  // namespace

LstmState integer_lstm_step(const IntegerLstmCell& cell, Value projected_input, Value recurrent,
                            Value cell_state) {
  require(cell_state->rank() == 2, "its cell state {} is no matrix",
          to_string(cell_state->shape()));
  const Shape& shape = cell_state->shape();
  const std::int64_t sums = std::ssize(cell.factors.gates) * shape[1];
  op::IntegerGates op = cell.factors;
  op.has_peepholes = cell.peepholes != nullptr;
  op.has_norm = cell.norm_weights != nullptr;

  Values inputs;
  const auto take = [&](Value x, Type type, const Shape& expected, std::string_view what) {
    require(x->element() == type && x->shape() == expected, "its {} must be {} {}, not {} {}", what,
            to_string(type), to_string(expected), to_string(x->element()), to_string(x->shape()));
    inputs.push_back(x);
  };
  take(projected_input, Type::kInt32, {shape[0], sums}, "product with the input");
  take(recurrent, Type::kInt32, {shape[0], sums}, "product with the hidden state");
  take(cell_state, Type::kInt16, shape, "cell state");
  if (op.has_peepholes) take(cell.peepholes, Type::kInt16, {sums - shape[1]}, "peepholes");
  if (op.has_norm) {
    take(cell.norm_weights, Type::kInt16, {sums}, "layer norm's weights");
    take(cell.norm_biases, Type::kInt32, {sums}, "layer norm's biases");
  }
  Graph& graph = *cell_state->graph;
  inputs[2] = graph.add(op, inputs, {Type::kInt16, shape});
  return {graph.add(op, inputs, {Type::kInt8, shape}), inputs[2]};
}

Attributes op::IntegerGates::attributes() const {
  return {{"gates", gates.size()}, {"peepholes", has_peepholes}, {"layer_norm", has_norm}};
}

bool op::IntegerGates::has_valid_type(const Node& node) const {
  return node.shape() == node.inputs.at(2)->shape() &&
         has_kernel_for<fb::IntegerLstm>(Signature::of(node));
}

void op::IntegerGates::lower(Lowering& to, const Node& node) const {
  fb::IntegerLstmT params{.batch = narrow(node.shape()[0]),
                          .width = narrow(node.shape()[1]),
                          .has_peepholes = has_peepholes,
                          .has_norm = has_norm,
                          .cell_integer_bits = cell_integer_bits,
                          .cell_limit = cell_limit,
                          .hidden = factor_of(hidden),
                          .hidden_zero_point = hidden_zero_point};
  for (const op::IntegerGates::Gate& gate : gates) {
    params.gates.emplace_back(factor_of(gate.input), factor_of(gate.recurrent),
                              factor_of(gate.peephole), factor_of(gate.norm), gate.least_variance);
  }
  Operands inputs{to.access(node.inputs[0])};
  for (std::size_t i = 1; i < node.inputs.size(); ++i) {
    if (i == 3 && !has_peepholes) inputs.emplace_back();
    inputs.emplace_back(to.access(node.inputs[i]));
  }
  to.add_step(node, kernel_for<fb::IntegerLstm>(node), serialize_params(params), std::move(inputs),
              Precision::kMoves);
}

std::optional<InputAxes> op::IntegerGates::parallel_axes(const ResultAxis& result) const {
  return result.same_axis_if(result.axis == 0, 3);
}

}  // namespace ingot

namespace ingot::spirv {

MaybeRecipe recipe_of(const Request& request, const fb::IntegerLstm& p) {
  if (p.has_norm()) return std::nullopt;
  return each_result(request, "integer_lstm",
                     {{"kWidth", p.width()},
                      {"kGates", p.gates()->size()},
                      {"kHasPeepholes", p.has_peepholes()},
                      {"kCellBits", p.cell_integer_bits()},
                      {"kCellLimit", p.cell_limit()},
                      {"kHiddenZeroPoint", p.hidden_zero_point()},
                      {"kGatesAt", request.word_of(p.gates()->Data())},
                      {"kWordsPerGate", sizeof(fb::IntegerGate) / 4},
                      {"kHiddenAt", request.word_of(p.hidden())}},
                     64);
}

}  // namespace ingot::spirv
