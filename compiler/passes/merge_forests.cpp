// Merges many small forests, and the arithmetic on their results, into one forest:
//
//   f(tree_a(x)) + g(tree_b(x))  ->  forest(x), with f and g folded into the leaf values
//
// This pattern comes from isolation forests, which are exported as one ensemble for each tree, each
// on its own subset of the features. Each ensemble outputs a leaf number, about twenty nodes
// convert that number to a path length, and a sum adds up the lengths.
#include <algorithm>

#include "compiler/ops/ops.h"
#include "compiler/passes/passes.h"
#include "compiler/passes/producer.h"

namespace ingot {
namespace {

// If the forest's input is a gather of constant columns, renumbers the trees' features so that the
// forest reads the gather's input directly. Otherwise returns null.
Value read_original_features(Value node, op::Forest forest) {
  const Value picked = node->inputs[0];
  const auto* gather = picked->as<op::Gather>();
  if (gather == nullptr || gather->axis != 1 || gather->batch_axes != 0 || gather->depth != 1 ||
      gather->per_element || picked->inputs[0]->rank() != 2 || !picked->inputs[1]->is_constant())
    return nullptr;
  const Shape columns = picked->inputs[1]->tensor().integers();
  if (std::ranges::min(columns) < 0 || std::ranges::max(columns) >= picked->inputs[0]->shape()[1])
    return nullptr;
  for (Tree& tree : forest.trees) {
    auto nodes = std::make_shared<std::vector<Tree::Node>>(*tree.nodes);
    for (Tree::Node& split : *nodes) {
      if (!split.is_leaf())
        split.feature = static_cast<std::int32_t>(columns[static_cast<std::size_t>(split.feature)]);
    }
    tree.nodes = std::move(nodes);
  }
  return node->graph->add(forest, {picked->inputs[0]}, node->type);
}

// Tracks the values that depend only on which leaf of a single tree a row reaches. Such a value can
// be precomputed for every leaf.
class LeafFunctions {
 public:
  // If `node` is float32 and depends only on the leaf reached in one tree, returns a copy of that
  // tree whose leaves hold the node's values. Otherwise returns null.
  Value as_tree(Value node) {
    const Function function = find(node);
    if (function.values == nullptr) return nullptr;
    known_[node] = function;
    if (node->element() != Type::kFloat32 || node == function.tree) return nullptr;
    op::Forest forest{function.tree->as<op::Forest>()->trees, {0}};
    forest.trees[0].leaves =
        std::make_shared<std::vector<float>>(function.values->tensor().to_vector<float>());
    const Value tree = node->graph->add(forest, function.tree->inputs, function.tree->type);
    const Value result = reshape(tree, node->shape());
    known_[result] = function;
    return result;
  }

  void note_tree(Value node) {
    const op::Forest& forest = *node->as<op::Forest>();
    if (forest.trees.size() != 1 || forest.bases.size() != 1 || !forest.trees[0].target) return;
    const std::vector<float>& leaves = *forest.trees[0].leaves;
    const Value values = node->graph->add_constant(Tensor::of({std::ssize(leaves)}, leaves));
    known_.emplace(node, Function{node, add(values, scalar(values, forest.bases[0]))});
  }

 private:
  struct Function {
    Value tree = nullptr;
    Value values = nullptr;  // A constant that holds the value at each leaf of `tree`.
  };

  // Returns whether input number `input` of `node` is a constant list that is used as a look-up
  // table: a gather's table or a bucketize's boundaries.
  static bool is_table(Value node, std::size_t input) {
    const auto* gather = node->as<op::Gather>();
    const bool is_searched = node->is<op::Bucketize>() && input == 1;
    return node->inputs[input]->is_constant() && node->inputs[input]->rank() == 1 &&
           (is_searched || (gather != nullptr && input == 0));
  }

  Function find(Value node) const {
    if (!node->is<op::Elementwise>() && !node->is<op::View>() && !node->is<op::Bucketize>() &&
        (!node->is<op::Gather>() || !is_table(node, 0)))
      return {};
    Function result;
    Values inputs = node->inputs;
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      if (is_table(node, i) || (inputs[i]->is_constant() && inputs[i]->count() == 1)) continue;
      const auto known = known_.find(inputs[i]);
      if (known == known_.end() || inputs[i]->count() != node->count() ||
          (result.tree != nullptr && result.tree != known->second.tree))
        return {};
      result = known->second;
      inputs[i] = result.values;
    }
    if (result.tree == nullptr) return {};
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      if (node->inputs[i] == inputs[i] && !is_table(node, i)) inputs[i] = reshape(inputs[i], {});
    }
    try {
      return {result.tree,
              node->graph->add(node->op, inputs, {node->element(), result.values->shape()})};
    } catch (const Error&) {
      // The node fails for some leaf. Keep it, so that a run which reaches that leaf fails too.
      return {};
    }
  }

  std::map<Value, Function> known_;
};

Value merge_sum(Value node) {
  const Value a = sole_producer(node->inputs[0]);
  const Value b = sole_producer(node->inputs[1]);
  if (a == nullptr || b == nullptr || !a->is<op::Forest>() || !b->is<op::Forest>() ||
      a->inputs != b->inputs || a->type != b->type || node->count() != a->count())
    return nullptr;
  op::Forest both = *a->as<op::Forest>();
  const op::Forest& other = *b->as<op::Forest>();
  both.trees.insert(both.trees.end(), other.trees.begin(), other.trees.end());
  std::ranges::transform(both.bases, other.bases, both.bases.begin(), std::plus());
  return reshape(node->graph->add(both, a->inputs, a->type), node->shape());
}

}  // namespace

void merge_forests(Graph& graph) {
  graph.rewrite([](Value node) {
    const auto* forest = node->as<op::Forest>();
    return forest != nullptr ? read_original_features(node, *forest) : nullptr;
  });
  LeafFunctions functions;
  graph.rewrite([&](Value node) -> Value {
    if (!node->is<op::Forest>()) return functions.as_tree(node);
    functions.note_tree(node);
    return nullptr;
  });
  graph.rewrite([](Value node) { return node->is(fn::kAdd) ? merge_sum(node) : nullptr; });
}

}  // namespace ingot
