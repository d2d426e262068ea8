// Imports ONNX's three tree ensemble operators by reading their attributes into an `Ensemble`.
#include <algorithm>
#include <cmath>

#include "compiler/import/onnx/ensemble.h"
#include "compiler/import/onnx/scores.h"

namespace ingot::onnx {
namespace {

using Mode = Ensemble::Mode;

constexpr std::array<std::string_view, 8> kModes{"BRANCH_LEQ",    "BRANCH_LT", "BRANCH_GTE",
                                                 "BRANCH_GT",     "BRANCH_EQ", "BRANCH_NEQ",
                                                 "BRANCH_MEMBER", "LEAF"};
constexpr std::array<std::string_view, 4> kAggregates{"AVERAGE", "SUM", "MIN", "MAX"};
constexpr std::array<std::string_view, 5> kTransforms{"NONE", "SOFTMAX", "LOGISTIC", "SOFTMAX_ZERO",
                                                      "PROBIT"};

std::size_t position_in(std::span<const std::string_view> names, const std::string& name) {
  const auto found = std::ranges::find(names, name);
  require(found != names.end(), "'{}' is not supported", name);
  return static_cast<std::size_t>(found - names.begin());
}

std::size_t checked(std::int64_t number, std::size_t count, std::string_view what) {
  require(number >= 0 && std::cmp_less(number, count), "there is no {} {}", what, number);
  return static_cast<std::size_t>(number);
}

// Returns `list`, the contents of the attribute `name`, after checking that it has one element for
// each of `count` nodes or leaves.
template <typename List>
List with_length(List list, std::size_t count, std::string_view name) {
  require(list.size() == count, "its {} has {} elements, not {}", name, list.size(), count);
  return list;
}
Shape integers_of(Call& call, const std::string& name, std::size_t count) {
  return with_length(call.find<Shape>(name).value_or(Shape()), count, name);
}
Shape missing_value_flags(Call& call, std::size_t count) {
  call.ignore("nodes_hitrates");
  call.ignore("nodes_hitrates_as_tensor");
  const Shape flags = call.find<Shape>("nodes_missing_value_tracks_true").value_or(Shape());
  return flags.empty() ? Shape(count)
                       : with_length(flags, count, "nodes_missing_value_tracks_true");
}

// Reads the attributes of TreeEnsembleClassifier or TreeEnsembleRegressor, which identify a node by
// a tree id and a node id. `leaves` is the prefix of the leaf attributes, "class" or "target".
Ensemble read_by_ids(Call& call, const std::string& leaves) {
  const auto modes = call.get<std::vector<std::string>>("nodes_modes");
  const std::size_t count = modes.size();
  const Shape trees = integers_of(call, "nodes_treeids", count);
  const Shape ids = integers_of(call, "nodes_nodeids", count);
  const Shape features = integers_of(call, "nodes_featureids", count);
  const Shape if_true = integers_of(call, "nodes_truenodeids", count);
  const Shape if_false = integers_of(call, "nodes_falsenodeids", count);
  const Shape nan_is_true = missing_value_flags(call, count);
  const std::vector<double> thresholds =
      with_length(reals_of(call, "nodes_values"), count, "nodes_values");

  std::map<std::pair<std::int64_t, std::int64_t>, std::size_t> positions;
  for (std::size_t i = 0; i < count; ++i)
    require(positions.emplace(std::pair(trees[i], ids[i]), i).second, "tree {} has two nodes {}",
            trees[i], ids[i]);
  const auto find = [&](std::int64_t tree, std::int64_t id) {
    const auto found = positions.find({tree, id});
    require(found != positions.end(), "tree {} lacks node {}", tree, id);
    return found->second;
  };

  Ensemble ensemble{std::vector<Ensemble::Node>(count), {}, 1, reals_of(call, "base_values")};
  std::vector<bool> is_child(count);
  for (std::size_t i = 0; i < count; ++i) {
    const auto mode = static_cast<Mode>(position_in(kModes, modes[i]));
    if (mode == Mode::kLeaf) continue;
    const Ensemble::Node& node = ensemble.nodes[i] = {mode,
                                                      features[i],
                                                      {thresholds[i]},
                                                      nan_is_true[i] != 0,
                                                      find(trees[i], if_true[i]),
                                                      find(trees[i], if_false[i])};
    is_child[node.if_true] = is_child[node.if_false] = true;
  }
  std::set<std::int64_t> rootless(trees.begin(), trees.end());
  for (std::size_t i = 0; i < count; ++i) {
    if (is_child[i]) continue;
    // A tree's root is its first parentless node, though a leaf qualifies only if it is the first
    // node listed for the tree. Any other parentless node is simply unreachable.
    const bool is_first = i == 0 || trees[i - 1] != trees[i];
    if ((is_first || ensemble.nodes[i].mode != Mode::kLeaf) && rootless.erase(trees[i]) != 0)
      ensemble.roots.push_back(i);
  }
  if (!rootless.empty()) fail("tree {} has a cycle through its root", *rootless.begin());

  const std::vector<double> weights = reals_of(call, leaves + "_weights");
  const Shape leaf_trees = integers_of(call, leaves + "_treeids", weights.size());
  const Shape leaf_ids = integers_of(call, leaves + "_nodeids", weights.size());
  const Shape targets = integers_of(call, leaves + "_ids", weights.size());
  for (std::size_t i = 0; i < weights.size(); ++i)
    ensemble.nodes[find(leaf_trees[i], leaf_ids[i])].weights.emplace_back(targets[i], weights[i]);
  return ensemble;
}

// Keeps only one weight in each leaf whose weights are all identical. skl2onnx's decision_leaf
// option lists a leaf's number once for each class, always for the same target. ONNX Runtime and
// scikit-learn count that number only once.
void drop_repeated_weights(Ensemble& ensemble) {
  for (Ensemble::Node& node : ensemble.nodes) {
    if (std::ranges::adjacent_find(node.weights, std::not_equal_to()) == node.weights.end())
      node.weights.resize(std::min<std::size_t>(node.weights.size(), 1));
  }
}

Outputs regressor(Call& call) {
  Ensemble ensemble = read_by_ids(call, "target");
  ensemble.targets = call.integer("n_targets", 1);
  if (ensemble.targets == 1) drop_repeated_weights(ensemble);
  ensemble.aggregate = static_cast<Ensemble::Aggregate>(
      position_in(kAggregates, call.text("aggregate_function", "SUM")));
  return post_transform(predict(ensemble, features_of(call)), call.text("post_transform", "NONE"));
}

Outputs classifier(Call& call) {
  const Classes classes(call, "classlabels_int64s");
  const std::string transform = call.text("post_transform", "NONE");
  Ensemble ensemble = read_by_ids(call, "class");
  const Shape ids = call.find<Shape>("class_ids").value_or(Shape());
  // A binary classifier may have a single score. That score belongs to the second class, whichever
  // class id the leaves use.
  const bool has_one_score = classes.count() == 2 && !ids.empty() && (ids[0] == 0 || ids[0] == 1) &&
                             std::ranges::count(ids, ids[0]) == std::ssize(ids);
  if (!has_one_score) {
    ensemble.targets = classes.count();
    const Value scores = predict(ensemble, features_of(call));
    return classes.outputs(scores, post_transform(scores, transform));
  }

  if (ensemble.bases.size() == 2) ensemble.bases = {ensemble.bases[ids[0] == 0 ? 0 : 1]};
  // The single score is a probability if no post-transform will turn it into one and it cannot be
  // negative. Otherwise it is a margin. The first class scores 1 - probability, or -margin.
  bool is_probability = (transform == "NONE" || transform == "PROBIT") &&
                        (ensemble.bases.empty() || ensemble.bases[0] >= 0);
  for (Ensemble::Node& node : ensemble.nodes) {
    for (auto& [target, weight] : node.weights) {
      target = 0;
      is_probability = is_probability && weight >= 0;
    }
  }
  const Value scores = both_classes(predict(ensemble, features_of(call)), is_probability ? 1 : 0);
  return classes.outputs(scores, post_transform(scores, transform));
}

// Imports TreeEnsemble (opset 5), which lists splits and leaves separately and refers to them by
// index.
Outputs by_positions(Call& call) {
  const Shape modes = call.get<Tensor>("nodes_modes").integers();
  const std::size_t count = modes.size();
  const std::vector<double> thresholds =
      with_length(call.get<Tensor>("nodes_splits").numbers(), count, "nodes_splits");
  const std::vector<double> weights = call.get<Tensor>("leaf_weights").numbers();
  const std::vector<double> members =
      call.find<Tensor>("membership_values").value_or(Tensor()).numbers();
  const Shape features = integers_of(call, "nodes_featureids", count);
  const Shape nan_is_true = missing_value_flags(call, count);
  const auto children = [&](const std::string& side) {
    const Shape is_leaf = integers_of(call, "nodes_" + side + "leafs", count);
    std::vector<std::size_t> positions;
    for (const std::int64_t id : integers_of(call, "nodes_" + side + "nodeids", count))
      positions.push_back(is_leaf[positions.size()] != 0
                              ? count + checked(id, weights.size(), "leaf")
                              : checked(id, count, "node"));
    return positions;
  };
  const std::vector<std::size_t> if_true = children("true");
  const std::vector<std::size_t> if_false = children("false");

  Ensemble ensemble;
  auto set = members.begin();
  for (std::size_t i = 0; i < count; ++i) {
    const auto mode = static_cast<Mode>(checked(modes[i], kModes.size() - 1, "mode"));
    ensemble.nodes.push_back(
        {mode, features[i], {thresholds[i]}, nan_is_true[i] != 0, if_true[i], if_false[i]});
    if (mode != Mode::kMember) continue;
    const auto end =
        std::find_if(set, members.end(), [](double value) { return std::isnan(value); });
    require(end != members.end(), "its membership_values lack the set of node {}", i);
    ensemble.nodes.back().values.assign(std::exchange(set, end + 1), end);
  }
  const Shape targets = integers_of(call, "leaf_targetids", weights.size());
  for (std::size_t i = 0; i < weights.size(); ++i)
    ensemble.nodes.push_back({.weights = {{targets[i], weights[i]}}});
  for (const std::int64_t root : call.get<Shape>("tree_roots"))
    ensemble.roots.push_back(checked(root, count, "node"));
  ensemble.targets = call.integer("n_targets", 1);
  ensemble.aggregate = static_cast<Ensemble::Aggregate>(
      checked(call.integer("aggregate_function", 1), kAggregates.size(), "aggregate_function"));
  const std::string_view transform = kTransforms.at(
      checked(call.integer("post_transform", 0), kTransforms.size(), "post_transform"));
  require(call[0]->element() == Type::kFloat32, "it is not supported on {}",
          to_string(call[0]->element()));
  return post_transform(predict(ensemble, features_of(call)), std::string(transform));
}

constexpr Operator kTreesOperators[] = {
    {"ai.onnx.ml.TreeEnsemble", by_positions},
    {"ai.onnx.ml.TreeEnsembleClassifier", classifier},
    {"ai.onnx.ml.TreeEnsembleRegressor", regressor},
};

}  // namespace

std::span<const Operator> tree_operators() { return kTreesOperators; }

}  // namespace ingot::onnx
