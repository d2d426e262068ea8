// The type rule and lowering of a chain of elementwise functions. A chain has no shader.
#include "compiler/ops/chain.h"

#include <ingot/kernels.h>

#include <bit>
#include <optional>

#include "compiler/ir/parallel_axes.h"
#include "compiler/ops/broadcast.h"
#include "compiler/program/lowering.h"
#include "kernels/elementwise/chain_generated.h"

namespace ingot {

Attributes op::Chain::attributes() const { return {{"functions", links.size()}}; }

bool op::Chain::has_valid_type(const Node& node) const {
  return node.element() == Type::kFloat32 && count_elements(broadcast_inputs(node)) == node.count();
}

void op::Chain::lower(Lowering& to, const Node& node) const {
  fb::ChainT params{.inputs = static_cast<std::uint8_t>(node.inputs.size())};
  for (const auto& [function, from] : links)
    params.links.emplace_back(static_cast<fb::Function>(function), from[0], from[1], from[2]);
  for (const std::uint32_t bits : constants) params.constants.push_back(std::bit_cast<float>(bits));
  add_broadcasting(to, node, kernels::elementwise_chain_f32, params, precision);
}

std::optional<InputAxes> op::Chain::parallel_axes(const ResultAxis& result) const {
  return result.broadcasting();
}

}  // namespace ingot
