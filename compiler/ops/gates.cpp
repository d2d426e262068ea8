// Builds LSTM, GRU and RNN time steps from fused or elementwise nodes, and lowers the fused gates.
#include "compiler/ops/gates.h"

#include <algorithm>
#include <optional>
#include <string_view>

#include "compiler/ir/constants.h"
#include "compiler/ir/parallel_axes.h"
#include "compiler/ops/elementwise.h"
#include "compiler/ops/functions.h"
#include "compiler/ops/matmul.h"
#include "compiler/ops/slice.h"
#include "compiler/program/kernels.h"
#include "compiler/program/lowering.h"
#include "compiler/program/recipe.h"
#include "format/write.h"
#include "kernels/recurrent/recurrent_generated.h"

namespace ingot {
namespace {

Value apply_or(const Activate& activate, const Function& usual, Value x) {
  return activate ? activate(x) : elementwise(usual, {x});
}

Value one_less(Value x) { return subtract(scalar(x, 1), x); }

Value times_weights(Value hidden, Value weights, Value bias = nullptr) {
  return matmul(hidden, weights, bias, {.b_is_transposed = true});
}

// Checks the operands' types and shapes for a cell with `gates` gates, and returns the gate width.
std::int64_t check_gates(std::int64_t gates, Value weights, Value projected_input, Value state) {
  const std::int64_t width = state->rank() == 2 ? state->shape()[1] : 0;
  require(width != 0 && state->element() == Type::kFloat32 &&
              projected_input->element() == Type::kFloat32 && weights->rank() == 2 &&
              weights->shape()[0] == gates * width &&
              projected_input->shape() == Shape{state->shape()[0], gates * width},
          "its {} state {}, its recurrent weights {} and the product with its input {} do not fit",
          to_string(state->element()), to_string(state->shape()), to_string(weights->shape()),
          to_string(projected_input->shape()));
  return width;
}

Value fused(const Function& function, Value x, Value h, Value state) {
  require(h->shape() == x->shape(), "its states differ in their batch size");
  return x->graph->add(op::Gates{function}, {x, h, state}, {Type::kFloat32, state->shape()});
}

bool is_plain(const LstmCell& cell) {
  return std::ranges::count(cell.peepholes, nullptr) == 3 &&
         std::ranges::none_of(cell.activations, &Activate::operator bool) && !cell.squash &&
         cell.coupling == LstmCell::Coupling::kNone && cell.cell_clip == Activation{};
}

}  // namespace

LstmState lstm_step(const LstmCell& cell, Value projected_input, LstmState state) {
  using enum LstmCell::Gate;
  const std::int64_t width = check_gates(4, cell.recurrent_weights, projected_input, state.cell);
  const Value recurrent = times_weights(state.hidden, cell.recurrent_weights);
  if (is_plain(cell)) {
    const Value next = fused(fn::kLstmCell, projected_input, recurrent, state.cell);
    return {fused(fn::kLstmHidden, projected_input, recurrent, next), next};
  }
  const Value sums = add(projected_input, recurrent);
  const auto gate = [&](LstmCell::Gate index, Value seen) {
    Value sum = slice(sums, 1, index * width, width);
    if (index != kCandidate && cell.peepholes.at(index) != nullptr)
      sum = add(sum, multiply(seen, cell.peepholes.at(index)));
    return apply_or(cell.activations.at(index), index == kCandidate ? fn::kTanh : fn::kSigmoid,
                    sum);
  };
  const Value input = cell.coupling == LstmCell::Coupling::kInputFromForget
                          ? one_less(gate(kForget, state.cell))
                          : gate(kInput, state.cell);
  const Value forget = cell.coupling == LstmCell::Coupling::kForgetFromInput
                           ? one_less(input)
                           : gate(kForget, state.cell);
  const Value kept = multiply(forget, state.cell);
  const Value next = clamp(add(kept, multiply(input, gate(kCandidate, nullptr))), cell.cell_clip);
  const Value output = gate(kOutput, next);
  return {multiply(output, apply_or(cell.squash, fn::kTanh, next)), next};
}

Value gru_step(const GruCell& cell, Value projected_input, Value hidden) {
  const std::int64_t width = check_gates(3, cell.recurrent_weights, projected_input, hidden);
  const auto product = [&](Value state, std::int64_t first, std::int64_t gates) {
    const auto rows = [&](Value x) {
      return x != nullptr ? slice(x, 0, first * width, gates * width) : nullptr;
    };
    return times_weights(state, rows(cell.recurrent_weights), rows(cell.recurrent_bias));
  };
  if (cell.resets_product && !cell.gate && !cell.candidate)
    return fused(fn::kGru, projected_input, product(hidden, 0, 3), hidden);

  const Value for_gates = slice(projected_input, 1, 0, 2 * width);
  const Value gates = apply_or(cell.gate, fn::kSigmoid, add(for_gates, product(hidden, 0, 2)));
  const Value update = slice(gates, 1, 0, width);
  const Value reset = slice(gates, 1, width, width);
  const Value recurrent = cell.resets_product ? multiply(reset, product(hidden, 2, 1))
                                              : product(multiply(reset, hidden), 2, 1);
  const Value candidate = apply_or(cell.candidate, fn::kTanh,
                                   add(slice(projected_input, 1, 2 * width, width), recurrent));
  const Value kept = multiply(update, hidden);
  return add(multiply(one_less(update), candidate), kept);
}

Value rnn_step(Value recurrent_weights, const Activate& activate, Value projected_input,
               Value hidden) {
  check_gates(1, recurrent_weights, projected_input, hidden);
  return apply_or(activate, fn::kTanh,
                  add(projected_input, times_weights(hidden, recurrent_weights)));
}

Attributes op::Gates::attributes() const { return {function}; }

bool op::Gates::has_valid_type(const Node& node) const {
  return node.has_type(Type::kFloat32, node.inputs.at(2)->shape());
}

void op::Gates::lower(Lowering& to, const Node& node) const {
  const fb::RecurrentT params{.batch = narrow(node.shape()[0]), .width = narrow(node.shape()[1])};
  to.add_step(node, kernel_for<fb::Recurrent>(node, function.name), serialize_params(params),
              to.inputs_of(node), Precision::kRounds);
}

std::optional<InputAxes> op::Gates::parallel_axes(const ResultAxis& result) const {
  return result.same_axis_if(result.axis == 0, 3);
}

}  // namespace ingot

namespace ingot::spirv {

MaybeRecipe recipe_of(const Request& request, const fb::Recurrent& p) {
  const std::string_view function = request.entry.function;
  const int cell = function == fn::kLstmCell.name ? 0 : function == fn::kLstmHidden.name ? 1 : 2;
  return each_result(request, "recurrent", {{"kCell", cell}, {"kWidth", p.width()}});
}

}  // namespace ingot::spirv
