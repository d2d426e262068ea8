#include <ingot/kernels.h>

#include "compiler/graph/fixed_point.h"
#include "compiler/lower/lowering.h"
#include "kernels/recurrent/integer_lstm_generated.h"
#include "kernels/softmax/softmax_generated.h"

namespace ingot {
namespace {

fb::GateFactor factor_of(double real) {
  const FixedPoint fixed = FixedPoint::of(real);
  return {fixed.multiplier, fixed.shift};
}

}  // namespace

void lower_op(Lowering& to, const Node& node, const op::IntegerGates& op) {
  fb::IntegerLstmT params{.batch = narrow(node.shape()[0]),
                          .width = narrow(node.shape()[1]),
                          .has_peepholes = op.has_peepholes,
                          .has_norm = op.has_norm,
                          .cell_integer_bits = op.cell_integer_bits,
                          .cell_limit = op.cell_limit,
                          .hidden = factor_of(op.hidden),
                          .hidden_zero_point = op.hidden_zero_point};
  for (const op::IntegerGates::Gate& gate : op.gates) {
    params.gates.emplace_back(factor_of(gate.input), factor_of(gate.recurrent),
                              factor_of(gate.peephole), factor_of(gate.norm), gate.least_variance);
  }
  Operands inputs{to.access(node.inputs[0])};
  for (std::size_t i = 1; i < node.inputs.size(); ++i) {
    if (i == 3 && !op.has_peepholes) inputs.emplace_back();
    inputs.emplace_back(to.access(node.inputs[i]));
  }
  to.add_step(node,
              node.element() == Type::kInt16 ? kernels::recurrent_lstm_cell_i16
                                             : kernels::recurrent_lstm_hidden_i8,
              serialize_params(params), std::move(inputs), Precision::kMoves);
}

void lower_op(Lowering& to, const Node& node, const op::IntegerLogSoftmax& /*op*/) {
  const fb::QuantizedLogSoftmaxT params{.lines = narrow(node.count() / node.shape().back()),
                                        .count = narrow(node.shape().back())};
  to.add_step(node, kernels::softmax_log_i8, serialize_params(params),
              {to.access(node.inputs[0]), to.access(node.inputs[1]), to.access(node.inputs[2])},
              Precision::kMoves);
}

}  // namespace ingot
