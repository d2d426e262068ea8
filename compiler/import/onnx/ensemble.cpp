// Converts a tree ensemble to an `op::Forest` node, whose splits compare integer keys that sort in
// the same order as the float features (see kernels/math/key.h).
#include "compiler/import/onnx/ensemble.h"

#include <algorithm>
#include <cmath>

#include "kernels/math/key.h"

namespace ingot::onnx {
namespace {

using Mode = Ensemble::Mode;

// Returns the key of the greatest float32 that is at most `x`. Comparing a float32 feature with
// this key gives the same answer as comparing the feature with the float64 threshold `x`.
std::int32_t key_at_most(double x) {
  constexpr double kLargest = std::numeric_limits<float>::max();
  const auto nearest = static_cast<float>(std::isinf(x) ? x : std::clamp(x, -kLargest, kLargest));
  return key_of(nearest) - (nearest > x ? 1 : 0);
}
std::int32_t key_below(double x) { return -key_at_most(-x) - 1; }

// Throws if `nodes` contain a cycle, even one that no root reaches. The check repeatedly removes
// nodes that have no parent, as a topological sort does. Any node left over is on a cycle or below
// one.
void require_no_cycle(const std::vector<Ensemble::Node>& nodes) {
  const auto children_of = [](const Ensemble::Node& node) {
    return node.mode == Mode::kLeaf ? std::vector<std::size_t>()
                                    : std::vector{node.if_true, node.if_false};
  };
  std::vector<std::size_t> parents(nodes.size());
  for (const Ensemble::Node& node : nodes) {
    for (const std::size_t child : children_of(node)) ++parents[child];
  }
  std::vector<std::size_t> taken;
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    if (parents[i] == 0) taken.push_back(i);
  }
  for (std::size_t i = 0; i < taken.size(); ++i) {
    for (const std::size_t child : children_of(nodes[taken[i]])) {
      if (--parents[child] == 0) taken.push_back(child);
    }
  }
  require(taken.size() == nodes.size(), "one of its trees has a cycle");
}

// Converts the tests of one tree into the only kind of split that the forest kernel has, which asks
// whether a feature's key is above a threshold.
class Converter {
 public:
  Converter(const Ensemble& ensemble, std::int64_t features)
      : ensemble_(ensemble), features_(features) {}

  // Converts the tree under `root`, children before parents. It uses an explicit stack rather than
  // recursion, because a tree may be very deep.
  void convert(std::size_t root) {
    for (std::vector<std::size_t> path{root}; !path.empty();) {
      const Ensemble::Node& node = ensemble_.nodes[path.back()];

      const std::size_t child = converted_.contains(node.if_true) ? node.if_false : node.if_true;
      if (node.mode != Mode::kLeaf && !converted_.contains(child)) {
        path.push_back(child);
        continue;
      }
      converted_[path.back()] = node.mode == Mode::kLeaf ? add_leaf(node) : add_test(node);
      path.pop_back();
    }
  }

  std::vector<Tree::Node> nodes;
  std::vector<const Ensemble::Node*> leaves;

 private:
  std::uint32_t add(Tree::Node node) {
    nodes.push_back(node);
    return static_cast<std::uint32_t>(nodes.size() - 1);
  }

  std::uint32_t add_leaf(const Ensemble::Node& node) {
    for (const auto& [target, weight] : node.weights)
      require(target >= 0 && target < ensemble_.targets, "a leaf adds to target {} of {}", target,
              ensemble_.targets);
    leaves.push_back(&node);
    return add({.low = static_cast<std::uint32_t>(leaves.size() - 1)});
  }

  // Converts the test in `node` into splits. The test is expressed as sorted cuts that divide the
  // keys into ranges, where each cut is the last key of a range. The test's outcome alternates
  // between true and false from one range to the next.
  std::uint32_t add_test(const Ensemble::Node& node) {
    require(node.feature >= 0 && node.feature < features_, "a tree tests feature {} of {}",
            node.feature, features_);
    std::vector<double> values = node.values;
    std::erase_if(values, [](double value) { return std::isnan(value); });
    std::ranges::sort(values);
    values.erase(std::unique(values.begin(), values.end()), values.end());
    std::vector<std::int32_t> cuts;
    for (const double value : values) {
      if (node.mode != Mode::kLeq && node.mode != Mode::kGt) cuts.push_back(key_below(value));
      if (node.mode != Mode::kLt && node.mode != Mode::kGte) cuts.push_back(key_at_most(value));
    }
    const bool is_below = (node.mode == Mode::kLeq || node.mode == Mode::kLt) && !cuts.empty();
    if (cuts.empty()) cuts.push_back(kInfinityKey);  // Every number is at or below this cut.
    return add_search(node, cuts, is_below || node.mode == Mode::kNeq);
  }

  // Adds a balanced tree of threshold splits that evaluates `node`'s test, such as membership of a
  // set. `cuts` are the sorted thresholds at which the test's outcome flips, and `first_is_true` is
  // the outcome below the first of them. NaN takes the low side until the final split, which has
  // one true side and one false side, and there NaN follows `node.nan_is_true`.
  std::uint32_t add_search(const Ensemble::Node& node, std::span<const std::int32_t> cuts,
                           bool first_is_true) {
    if (cuts.empty()) return converted_.at(first_is_true ? node.if_true : node.if_false);

    const std::size_t middle = cuts.size() / 2;
    const std::uint32_t low = add_search(node, cuts.first(middle), first_is_true);
    const std::uint32_t high =
        add_search(node, cuts.subspan(middle + 1), first_is_true == (middle % 2 != 0));
    const bool nan_goes_high = middle == 0 && node.nan_is_true != first_is_true;
    return add({static_cast<std::int32_t>(node.feature), cuts[middle], nan_goes_high, low, high});
  }

  const Ensemble& ensemble_;
  std::int64_t features_;
  std::map<std::size_t, std::uint32_t> converted_;
};

// Builds a `Tree` from `converted`. `value(leaf, target)` gives the amount that a leaf adds to a
// target. If `only` is set, the leaves hold a value for that one target instead of for all targets.
template <typename LeafValue>
Tree tree_of(const Converter& converted, std::int64_t targets, std::optional<std::int64_t> only,
             LeafValue value) {
  auto leaves = std::make_shared<std::vector<float>>();
  for (const Ensemble::Node* leaf : converted.leaves) {
    for (std::int64_t target = only.value_or(0); target < (only ? *only + 1 : targets); ++target)
      leaves->push_back(static_cast<float>(value(*leaf, target)));
  }
  return {std::make_shared<std::vector<Tree::Node>>(converted.nodes),
          only ? std::optional(static_cast<std::uint32_t>(*only)) : std::nullopt,
          std::move(leaves)};
}

Value add_forest(op::Forest forest, Value features) {
  const Shape shape{features->shape()[0], std::ssize(forest.bases)};
  return features->graph->add(std::move(forest), {features}, {Type::kFloat32, shape});
}

Value sum_of_trees(const Ensemble& ensemble, Value features) {
  const double divisor = ensemble.aggregate == Ensemble::Aggregate::kAverage
                             ? static_cast<double>(ensemble.roots.size())
                             : 1;
  op::Forest forest{{}, std::vector<float>(static_cast<std::size_t>(ensemble.targets))};
  std::ranges::transform(ensemble.bases, forest.bases.begin(),
                         [](double base) { return static_cast<float>(base); });
  for (const std::size_t root : ensemble.roots) {
    Converter converter(ensemble, features->shape()[1]);
    converter.convert(root);
    std::set<std::int64_t> used;
    for (const Ensemble::Node* leaf : converter.leaves) {
      for (const auto& weight : leaf->weights) used.insert(weight.first);
    }
    if (used.empty()) continue;
    forest.trees.push_back(tree_of(converter, ensemble.targets,
                                   used.size() == 1 ? std::optional(*used.begin()) : std::nullopt,
                                   [&](const Ensemble::Node& leaf, std::int64_t wanted) {
                                     double sum = 0;
                                     for (const auto& [target, weight] : leaf.weights)
                                       sum += target == wanted ? weight : 0;
                                     return sum / divisor;
                                   }));
  }
  return add_forest(std::move(forest), features);
}

// Handles the MIN and MAX aggregates. The forest kernel can only sum, so each pair of a tree and a
// target gets its own output column, and a reduction across the trees follows.
Value extreme_of_trees(const Ensemble& ensemble, Value features) {
  const bool is_min = ensemble.aggregate == Ensemble::Aggregate::kMin;
  const double none = is_min ? HUGE_VAL : -HUGE_VAL;
  op::Forest forest;
  for (const std::size_t root : ensemble.roots) {
    Converter converter(ensemble, features->shape()[1]);
    converter.convert(root);
    for (std::int64_t only = 0; only < ensemble.targets; ++only) {
      Tree tree = tree_of(converter, ensemble.targets, only,
                          [&](const Ensemble::Node& leaf, std::int64_t wanted) {
                            double best = none;
                            for (const auto& [target, weight] : leaf.weights) {
                              if (target == wanted)
                                best = is_min ? std::min(best, weight) : std::max(best, weight);
                            }
                            return best;
                          });
      tree.target = forest.trees.size();
      forest.trees.push_back(std::move(tree));
    }
  }
  forest.bases.resize(forest.trees.size());
  const Value each = reshape(add_forest(std::move(forest), features),
                             {features->shape()[0], -1, ensemble.targets});
  const Value best = reduce(is_min ? fn::kMin : fn::kMax, each, {1}, false);
  const Value is_unscored = elementwise(fn::kEqual, {best, scalar(best, none)});
  const Value score = select(is_unscored, scalar(best, 0), best);
  if (ensemble.bases.empty()) return score;
  return add(score, features->graph->add_constant(
                        Tensor::from_numbers(Type::kFloat32, {ensemble.targets}, ensemble.bases)));
}

}  // namespace

Value predict(const Ensemble& ensemble, Value features) {
  require_no_cycle(ensemble.nodes);
  require(!ensemble.roots.empty(), "it has no trees");
  require(ensemble.targets >= 1 && ensemble.targets <= 1 << 16, "it has {} targets",
          ensemble.targets);
  require(ensemble.bases.empty() || std::ssize(ensemble.bases) == ensemble.targets,
          "it has {} base values for {} targets", ensemble.bases.size(), ensemble.targets);
  return ensemble.aggregate <= Ensemble::Aggregate::kSum ? sum_of_trees(ensemble, features)
                                                         : extreme_of_trees(ensemble, features);
}

}  // namespace ingot::onnx
