// Replaces an elementwise calculation that finds a value's bucket with one bucketize:
//
//   an unrolled binary search for x in a constant table  ->  bucketize(x, boundaries)
//
// The calculation is recognised by its results and not by its structure; see staircase.h.
#include <algorithm>

#include "compiler/ops/ops.h"
#include "compiler/passes/passes.h"
#include "compiler/passes/staircase.h"
#include "kernels/math/key.h"

namespace ingot {
namespace {

// Returns a bucketize that computes `staircase`, or null if there is none. The staircase must be
// non-negative and non-decreasing. Each rise becomes a boundary, which is repeated n times for a
// rise of n.
Value as_bucketize(Value node, const Staircase& staircase) {
  std::vector<std::int64_t> heights = staircase.results.integers();
  const std::int64_t nan_bucket = heights.back();
  heights.pop_back();
  // A real search has no more buckets than its table has entries. A taller staircase would need
  // many repeated boundaries, which would only waste flash.
  const std::int64_t tallest = std::max<std::int64_t>(staircase.largest_table, 64);
  if (heights.front() < 0 || heights.back() > tallest || nan_bucket < 0 || nan_bucket > tallest ||
      !std::ranges::is_sorted(heights))
    return nullptr;

  const Type type = staircase.source->element();
  const std::int64_t lowest = type == Type::kFloat32 ? -kInfinityKey
                              : type == Type::kInt32 ? INT32_MIN
                                                     : INT64_MIN;
  std::vector<std::int64_t> keys;
  for (std::size_t i = 0; i < heights.size(); ++i)
    keys.resize(static_cast<std::size_t>(heights[i]), std::max(staircase.starts[i], lowest));
  op::Bucketize rule{.ties_go_up = true, .nan_bucket = static_cast<std::uint32_t>(nan_bucket)};
  if (keys.empty()) {
    // Every number is in bucket 0. Use the type's highest value as the only boundary, with ties
    // going down, so that no number passes it.
    keys.push_back(-(lowest + (type == Type::kFloat32 ? 0 : 1)));
    rule.ties_go_up = false;
  }
  const Value boundaries = node->graph->add_constant(values_of_keys(type, keys));
  return bucketize(staircase.source, boundaries, rule, node->element());
}

}  // namespace

void recognize_bucket_search(Graph& graph) {
  Staircases staircases;
  graph.rewrite([&](Value node) -> Value {
    const Staircase* staircase = staircases.find(node);
    const bool is_index = node->element() == Type::kInt32 || node->element() == Type::kInt64;
    if (staircase == nullptr || staircase->source == nullptr || !is_index || node->is<op::View>())
      return nullptr;
    // The intermediate results of a search are replaced too, but they end up unread and are
    // dropped.
    const Value buckets = as_bucketize(node, *staircase);
    if (buckets == nullptr) return nullptr;
    staircases.set(buckets, *staircase);
    return reshape(buckets, node->shape());
  });
}

}  // namespace ingot
