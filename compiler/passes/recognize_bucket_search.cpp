#include <algorithm>

#include "compiler/ops/ops.h"
#include "compiler/passes/passes.h"
#include "compiler/passes/staircase.h"
#include "kernels/math/key.h"

namespace ingot {
namespace {

// A staircase that rises from zero or more counts the boundaries at its steps, with a step of
// several units being a repeated boundary. Null for any other.
Value as_bucketize(Value node, const Staircase& staircase) {
  std::vector<std::int64_t> heights = staircase.results.integers();
  const std::int64_t nan_bucket = heights.back();
  heights.pop_back();
  // A search has no more buckets than its table suggests; anything taller would only waste flash.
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
    // No number passes the highest boundary from below.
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
    // The search's intermediate bounds are replaced too, and are then left unread.
    const Value buckets = as_bucketize(node, *staircase);
    if (buckets == nullptr) return nullptr;
    staircases.set(buckets, *staircase);
    return reshape(buckets, node->shape());
  });
}

}  // namespace ingot
