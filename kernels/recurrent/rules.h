// The LSTM and GRU formulas of recurrent.fbs, as a template that works on one float or on a vector.
#pragma once

#include "kernels/math/float_math.h"
#include "kernels/recurrent/loops.h"

namespace ingot::kernels::recurrent::INGOT_ISA {

// Returns the new state of an LSTM or GRU unit. `x(gate)` loads that gate's product of the input
// and its weights, and `h(gate)` loads its product of the hidden state and its weights.
template <Cell kCell, typename F, typename X, typename H>
F apply_cell(X x, H h, F state) {
  using simd::INGOT_ISA::hyperbolic_tangent;
  const auto gate = [&](std::size_t index) {
    return simd::INGOT_ISA::sigmoid(x(index) + h(index));
  };
  if constexpr (kCell == Cell::kLstmCell) {
    return gate(2) * state + gate(0) * hyperbolic_tangent(x(3) + h(3));
  } else if constexpr (kCell == Cell::kLstmHidden) {
    return gate(1) * hyperbolic_tangent(state);
  } else {
    const F kept = gate(0);
    return (F(1.0F) - kept) * hyperbolic_tangent(x(2) + gate(1) * h(2)) + kept * state;
  }
}

}  // namespace ingot::kernels::recurrent::INGOT_ISA
