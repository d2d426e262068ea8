// Stores a float32 embedding table as float16 if that loses nothing, which halves its size:
//
//   gather(float32 table, indices)  ->  cast(gather(float16 table, indices), float32)
#include <set>

#include "compiler/ops/ops.h"
#include "compiler/passes/passes.h"

namespace ingot {
namespace {

// Returns whether `user` benefits from a float16 table. Embedding bags read float16 directly. A
// gather needs a cast after it, which is worthwhile only if it reads at most half of a large table.
bool gains_from_half(const Node& user) {
  constexpr std::int64_t kLeastTableElements = 1024;
  return user.is<op::Bags>() ||
         (user.is<op::Gather>() &&
          user.inputs[0]->count() >= std::max(kLeastTableElements, 2 * user.count()));
}

// Returns the constants that some node needs in their original type, and so must not be halved.
// They are identified by their data pointers, which stay valid across a rewrite.
std::set<const Bytes*> find_whole_constants(const Graph& graph) {
  std::set<const Bytes*> whole;
  for (const Value node : graph.live_nodes()) {
    for (std::size_t i = gains_from_half(*node) ? 1 : 0; i < node->inputs.size(); ++i)
      whole.insert(node->inputs[i]->data.get());
  }
  return whole;
}

Value halve_table(Value node, const std::set<const Bytes*>& whole) {
  const Value table = node->inputs[0];
  if (!gains_from_half(*node) || !table->is_constant() || table->element() != Type::kFloat32 ||
      table->rank() < 2 || whole.contains(table->data.get()))
    return nullptr;
  const bool gathers = node->is<op::Gather>();
  Values inputs = node->inputs;
  inputs[0] = cast(table, Type::kFloat16);
  if (*cast(inputs[0], Type::kFloat32)->data != *table->data) return nullptr;
  const TensorType type{gathers ? Type::kFloat16 : Type::kFloat32, node->shape()};
  return cast(node->graph->add(node->op, inputs, type), Type::kFloat32);
}

}  // namespace

void halve_tables(Graph& graph) {
  // `code_tables` follows --weights.
  if (graph.stored_weights().wanted != WeightType::kAsInModel) return;
  const std::set<const Bytes*> whole = find_whole_constants(graph);
  graph.rewrite([&](Value node) { return halve_table(node, whole); });
}

}  // namespace ingot
