#include "compiler/graph/build.h"
#include "compiler/passes/passes.h"

namespace ingot {
namespace {

Value halve_table(Value node) {
  const bool gathers = node->as<op::Gather>() != nullptr;
  if (!gathers && node->as<op::Bags>() == nullptr) return nullptr;
  // A gather needs a cast after it, which pays only for a part of a large table.
  constexpr std::int64_t kLeastElements = 1024;
  const Value table = node->inputs[0];
  if (!table->is_constant() || table->element() != Type::kFloat32 || table->rank() < 2 ||
      !node->graph->has_one_use(table) ||
      (gathers && table->count() < std::max(kLeastElements, 2 * node->count())))
    return nullptr;
  Values inputs = node->inputs;
  inputs[0] = cast(table, Type::kFloat16);
  if (*cast(inputs[0], Type::kFloat32)->data != *table->data) return nullptr;
  const TensorType type{gathers ? Type::kFloat16 : Type::kFloat32, node->shape()};
  return cast(node->graph->add(node->op, inputs, type), Type::kFloat32);
}

}  // namespace

void halve_tables(Graph& graph) { graph.rewrite(halve_table); }

}  // namespace ingot
