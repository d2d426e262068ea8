// Finding the operation that an elementwise node could be fused into.
#pragma once

#include "compiler/graph/graph.h"

namespace ingot {

// The node whose result `x` is, through any view, if nothing else reads either. Otherwise null.
Value sole_producer(Value x);

// For a matmul or a convolution: its weights' axis of output channels, counted from the end.
std::optional<std::size_t> channel_axis_from_end(Value product);

// The bounds of a float32 node that clamps its first input between constants.
std::optional<Activation> bounds_of(Value node);

// Whether each element of the result is one of an input's, and would be the same one after any
// rising function of them all.
bool only_picks_elements(Value node);
// Those of its inputs.
std::span<Value> elements_picked_by(Value node, Values& inputs);

// The fused activation of an operation that has one, else null.
template <typename AnyOp>
auto* activation_of(AnyOp& op) {
  using Pointer = std::conditional_t<std::is_const_v<AnyOp>, const Activation*, Activation*>;
  return std::visit(
      [](auto& kind) -> Pointer {
        if constexpr (requires { kind.activation; }) {
          return &kind.activation;
        } else {
          return nullptr;
        }
      },
      op);
}

}  // namespace ingot
