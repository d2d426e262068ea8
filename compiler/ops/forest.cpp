// Encodes a forest's trees in the kernel's layout (kernels/forest/forest.fbs), and chooses its
// shader.
#include "compiler/ops/forest.h"

#include <ingot/kernels.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "compiler/ir/input_use.h"
#include "compiler/ir/parallel_axes.h"
#include "compiler/program/lowering.h"
#include "compiler/program/recipe.h"
#include "format/write.h"
#include "kernels/entry/entry.h"
#include "kernels/forest/forest_generated.h"
#include "kernels/forest/layout.h"
#include "kernels/forest/variants.h"
#include "kernels/math/key.h"

namespace ingot {
namespace {

using namespace kernels::forest;

// Returns the depth of each node of `tree`: the length of the longest path from the root to it.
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

class ForestEncoder {
 public:
  explicit ForestEncoder(fb::ForestT& params) : params_(params) {}

  // Encodes one grove: up to `kGroveTrees` trees with the same target, which the kernel traverses
  // together. Unused slots in the grove are filled with leaves that add zero.
  void encode_trees(std::span<const Tree* const> trees) {
    const std::size_t first = params_.nodes.size();
    const bool is_wide = !trees[0]->target;
    params_.nodes.resize(first + kGroveTrees,
                         {is_wide ? row_of(std::vector<float>(params_.bases.size())) : 0, 0});
    std::uint32_t depth = 0;
    for (std::size_t i = 0; i < trees.size(); ++i)
      depth = std::max(depth, encode_tree(*trees[i], first + i));
    params_.groves.emplace_back(static_cast<std::uint32_t>(first), depth,
                                trees[0]->target.value_or(kWide));
  }

 private:
  // Encodes `tree` with its root at index `root`, and returns its depth. The two children of each
  // split are adjacent. Nodes are stored level by level, so that the top levels, which every
  // traversal visits, are close together in memory.
  std::uint32_t encode_tree(const Tree& tree, std::size_t root) {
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

  // Returns the index of the row of `params_.leaves` that holds `values`, and adds the row if it is
  // new. Sharing rows saves space, because most leaves of a classifier vote for a single class.
  std::uint32_t row_of(std::span<const float> values) {
    const auto [row, is_new] = rows_.emplace(to_bytes(values), rows_.size());
    if (is_new) params_.leaves.insert(params_.leaves.end(), values.begin(), values.end());
    return row->second;
  }

  fb::ForestT& params_;
  std::map<Bytes, std::uint32_t> rows_;
};

}  // namespace

Attributes op::Forest::attributes() const { return {{"trees", trees.size()}}; }

bool op::Forest::has_valid_type(const Node& node) const {
  return node.inputs[0]->rank() == 2 &&
         node.has_type(Type::kFloat32, {node.inputs[0]->shape()[0], std::ssize(bases)});
}

void op::Forest::lower(Lowering& to, const Node& node) const {
  const Shape& shape = node.inputs[0]->shape();
  fb::ForestT params{.rows = narrow(shape[0]), .features = narrow(shape[1]), .bases = bases};
  params.column_bits =
      static_cast<std::uint8_t>(std::bit_width(column_of(params.features - 1, true)));

  // The kernel traverses a grove (a group of trees) for as long as its deepest tree needs, so trees
  // of similar depth are grouped together.
  std::map<std::uint32_t, std::multimap<std::uint32_t, const Tree*>> by_target;
  for (const Tree& tree : trees)
    by_target[tree.target.value_or(kWide)].emplace(std::ranges::max(levels_of(tree)), &tree);
  ForestEncoder encoder(params);
  for (const auto& [target, by_depth] : by_target) {
    std::vector<const Tree*> grove;
    for (const auto& [depth, tree] : by_depth) {
      grove.push_back(tree);
      if (grove.size() == kGroveTrees) encoder.encode_trees(std::exchange(grove, {}));
    }
    if (!grove.empty()) encoder.encode_trees(grove);
  }

  const auto targets = static_cast<std::uint32_t>(bases.size());
  Step& step = to.add_step(node, kernels::forest_f32, serialize_params(params),
                           {to.access(node.inputs[0])}, Precision::kMoves);
  // The self-test probes the thresholds of the roots, because every input row is compared with
  // them.
  std::vector<double> thresholds;
  for (const Tree& tree : trees) {
    if (!tree.nodes->back().is_leaf()) thresholds.push_back(float_of(tree.nodes->back().threshold));
  }
  step.edges = edges_at(thresholds);
  to.add_scratch(step, nullptr, params.rows, [&](std::uint32_t rows) {
    return to.variant_in(kernels::forest::kVariants)
        .scratch_bytes({rows, params.features, targets}, rows);
  });
}

std::size_t op::Forest::table_entries() const { return trees.size(); }

std::optional<InputAxes> op::Forest::parallel_axes(const ResultAxis& result) const {
  return result.same_axis_if(!result.is_last());
}

bool op::Forest::note_use(const Node& /*node*/, std::size_t /*input*/, InputUse& use) const {
  for (const Tree& tree : trees) {
    for (const Tree::Node& split : *tree.nodes) {
      if (!split.is_leaf()) use.add_boundary(float_of(split.threshold));
    }
  }
  return false;
}

}  // namespace ingot

namespace ingot::spirv {
namespace {

// Returns whether all the forest's bases and leaf values are finite. The shader sums them in an
// emulated float64 that has no infinity or NaN.
bool is_finite(const fb::Forest& p) {
  const auto is_number = [](float x) { return std::isfinite(x); };
  return std::ranges::all_of(span_of(p.bases()), is_number) &&
         std::ranges::all_of(span_of(p.leaves()), is_number) &&
         std::ranges::all_of(span_of(p.nodes()), [&](const fb::TreeNode& node) {
           return node.link() != 0 || is_number(std::bit_cast<float>(node.value()));
         });
}

}  // namespace

MaybeRecipe recipe_of(const Request& request, const fb::Forest& p) {
  if (!is_finite(p)) return std::nullopt;
  const std::uint32_t targets = p.bases()->size();
  std::uint64_t shared_turns = 0;
  std::vector<std::uint64_t> own_turns(targets);
  for (const fb::Grove& grove : span_of(p.groves())) {
    (grove.target() == kernels::forest::kWide ? shared_turns : own_turns[grove.target()]) +=
        loop_of(kernels::forest::kGroveTrees * (loop_of(grove.depth()) + 1));
  }
  const auto leaves = span_of(p.leaves());
  return each_result(request, "forest",
                     {{"kFeatures", p.features()},
                      {"kTargets", targets},
                      {"kColumnBits", p.column_bits()},
                      {"kGroves", p.groves()->size()},
                      {"kLastLeafRow", leaves.size() / targets - 1},
                      {"kNodesAt", request.word_of(p.nodes()->Data())},
                      {"kGrovesAt", request.word_of(p.groves()->Data())},
                      {"kBasesAt", request.word_of(p.bases()->Data())},
                      {"kLeavesAt", leaves.empty() ? 0 : request.word_of(leaves.data())}},
                     loop_of(p.groves()->size()) + shared_turns + std::ranges::max(own_turns));
}

}  // namespace ingot::spirv
