#include <ingot/kernels.h>

#include <algorithm>
#include <bit>

#include "compiler/lower/lowering.h"
#include "kernels/forest/forest_generated.h"
#include "kernels/forest/layout.h"

namespace ingot {
namespace {

using namespace kernels::forest;

// For each node, the moves of the longest walk to it.
std::vector<std::uint32_t> levels_of(const Tree& tree) {
  const std::vector<Tree::Node>& nodes = *tree.nodes;
  std::vector<std::uint32_t> levels(nodes.size());
  for (std::size_t i = nodes.size(); i-- > 0;) {
    if (nodes[i].is_leaf()) continue;
    for (const std::uint32_t child : {nodes[i].low, nodes[i].high})
      levels[child] = std::max(levels[child], levels[i] + 1);
  }
  return levels;
}

class Planter {
 public:
  explicit Planter(fb::ForestT& params) : params_(params) {}

  // Up to kGroveTrees trees with one target. The rest are leaves that add nothing.
  void plant(std::span<const Tree* const> trees) {
    const std::size_t first = params_.nodes.size();
    const bool is_wide = !trees[0]->target;
    params_.nodes.resize(first + kGroveTrees,
                         {is_wide ? row_of(std::vector<float>(params_.bases.size())) : 0, 0});
    std::uint32_t depth = 0;
    for (std::size_t i = 0; i < trees.size(); ++i)
      depth = std::max(depth, plant(*trees[i], first + i));
    params_.groves.emplace_back(static_cast<std::uint32_t>(first), depth,
                                trees[0]->target.value_or(kWide));
  }

 private:
  // Each split gets a pair of places for its children, level by level, so that the nodes which
  // every walk visits lie together. Returns the depth.
  std::uint32_t plant(const Tree& tree, std::size_t root) {
    const std::vector<Tree::Node>& nodes = *tree.nodes;
    const std::vector<std::uint32_t> levels = levels_of(tree);
    std::vector<std::size_t> splits;
    for (std::size_t i = 0; i < nodes.size(); ++i) {
      if (!nodes[i].is_leaf()) splits.push_back(i);
    }
    std::ranges::stable_sort(splits, {}, [&](std::size_t i) { return levels[i]; });
    std::vector<std::size_t> pair_of(nodes.size());
    for (std::size_t i = 0; i < splits.size(); ++i)
      pair_of[splits[i]] = params_.nodes.size() + 2 * i;

    const auto encode = [&](std::size_t i, std::size_t place) -> fb::TreeNode {
      const Tree::Node& node = nodes[i];
      if (node.is_leaf()) return {leaf_value(tree, node.low), 0};
      const std::uint64_t link =
          (pair_of[i] - place) << params_.column_bits |
          column_of(static_cast<std::uint32_t>(node.feature), node.nan_goes_high);
      require(link <= UINT32_MAX, "its trees are too large for so many features");
      return {rank_of_key(node.threshold), static_cast<std::uint32_t>(link)};
    };
    params_.nodes[root] = encode(nodes.size() - 1, root);
    for (const std::size_t split : splits) {
      for (const std::uint32_t child : {nodes[split].low, nodes[split].high})
        params_.nodes.push_back(encode(child, params_.nodes.size()));
    }
    return std::ranges::max(levels);
  }

  std::uint32_t leaf_value(const Tree& tree, std::size_t leaf) {
    if (tree.target) return std::bit_cast<std::uint32_t>((*tree.leaves)[leaf]);
    return row_of(
        std::span(*tree.leaves).subspan(leaf * params_.bases.size(), params_.bases.size()));
  }

  // Most leaves of a classifier are pure, and so are one of a few rows.
  std::uint32_t row_of(std::span<const float> values) {
    const auto [row, is_new] = rows_.emplace(to_bytes(values), rows_.size());
    if (is_new) params_.leaves.insert(params_.leaves.end(), values.begin(), values.end());
    return row->second;
  }

  fb::ForestT& params_;
  std::map<Bytes, std::uint32_t> rows_;
};

}  // namespace

void lower_op(Lowering& to, const Node& node, const op::Forest& op) {
  const Shape& shape = node.inputs[0]->shape();
  fb::ForestT params{.rows = narrow(shape[0]), .features = narrow(shape[1]), .bases = op.bases};
  params.column_bits =
      static_cast<std::uint8_t>(std::bit_width(column_of(params.features - 1, true)));

  // A grove takes as long as its deepest tree, so trees of like depth go together.
  std::map<std::uint32_t, std::multimap<std::uint32_t, const Tree*>> by_target;
  for (const Tree& tree : op.trees)
    by_target[tree.target.value_or(kWide)].emplace(std::ranges::max(levels_of(tree)), &tree);
  Planter planter(params);
  for (const auto& [target, by_depth] : by_target) {
    std::vector<const Tree*> grove;
    for (const auto& [depth, tree] : by_depth) {
      grove.push_back(tree);
      if (grove.size() == kGroveTrees) planter.plant(std::exchange(grove, {}));
    }
    if (!grove.empty()) planter.plant(grove);
  }

  const auto targets = static_cast<std::uint32_t>(op.bases.size());
  Step& step = to.add_step(node, kernels::forest_f32, serialize_params(params),
                           {to.access(node.inputs[0])}, Precision::kMoves);
  // Every row meets the roots.
  std::vector<double> thresholds;
  for (const Tree& tree : op.trees) {
    if (!tree.nodes->back().is_leaf()) thresholds.push_back(float_of(tree.nodes->back().threshold));
  }
  step.edges = edges_at(thresholds);
  if (!to.target().has_simd) return;
  to.add_scratch(step, nullptr, params.rows, [&](std::uint32_t rows) {
    return std::min(rows, block_rows(params.features, targets)) *
           scratch_row_bytes(params.features, targets);
  });
}

}  // namespace ingot
