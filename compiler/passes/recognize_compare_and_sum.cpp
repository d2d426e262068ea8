// Replaces a count of the constant boundaries below each value with one bucketize:
//
//   reduce_sum(cast(boundaries < x))  ->  bucketize(x, sorted boundaries)
#include <algorithm>
#include <cmath>

#include "compiler/ops/ops.h"
#include "compiler/passes/passes.h"

namespace ingot {
namespace {

// The terms of the sum: comparisons of `x` with constant `boundaries`, possibly negated, and cast
// to numbers. The two flags say whether a tie and a NaN count as 1.
struct Term {
  Value x;
  Value boundaries;
  bool counts_ties;
  bool counts_nan;
};

std::optional<Term> match_term(Value term) {
  if (!term->is(fn::kCast)) return std::nullopt;
  while (term->is(fn::kCast) && term->element() != Type::kBool) term = term->inputs[0];
  const bool is_negated = term->is(fn::kNot);
  if (is_negated) term = term->inputs[0];
  if (!term->is(fn::kLess) && !term->is(fn::kLessEqual)) return std::nullopt;
  // The comparison must be true for the boundaries b below x: b < x, b <= x, !(x < b) or !(x <= b).
  const Value boundaries = term->inputs[is_negated ? 1 : 0];
  if (!boundaries->is_constant()) return std::nullopt;
  return Term{term->inputs[is_negated ? 0 : 1], boundaries, term->is(fn::kLessEqual) != is_negated,
              is_negated};
}

// Returns the boundaries as one sorted list. They must vary only along the axes that `sum` reduces,
// and fill those axes of the shape `terms`. Returns null otherwise.
Value sorted_list(Value boundaries, const Shape& terms, const op::Reduce& sum) {
  const Value all = reshape(boundaries, with_rank(boundaries->shape(), terms.size()));
  Value list = all;
  for (std::size_t axis = 0; axis < terms.size(); ++axis) {
    if (axis < sum.first || axis >= sum.end) list = slice(list, axis, 0, 1);
  }
  if (list->count() != count_between(terms, sum.first, sum.end)) return nullptr;
  // Check that every position has the same list. A NaN boundary also fails this test.
  if (uniform_value(elementwise(fn::kEqual, {all, list})) != 1) return nullptr;

  // Sorting the boundaries is safe, because the sum does not depend on the order of its terms.
  Tensor sorted = reshape(list, {-1})->tensor();
  const auto sort_as = [&]<typename T>(T) {
    std::ranges::stable_sort(
        std::span(reinterpret_cast<T*>(sorted.bytes.data()), sorted.values<T>().size()));
  };
  sorted.type == Type::kFloat32 ? sort_as(float{})
  : sorted.type == Type::kInt32 ? sort_as(std::int32_t{})
                                : sort_as(std::int64_t{});
  return boundaries->graph->add_constant(std::move(sorted));
}

}  // namespace

void recognize_compare_and_sum(Graph& graph) {
  graph.rewrite([](Value node) -> Value {
    const auto* sum = node->as<op::Reduce>();
    const std::optional<Term> term =
        sum != nullptr && sum->function == fn::kSum ? match_term(node->inputs[0]) : std::nullopt;
    if (!term || with_rank(term->x->shape(), node->rank()) != node->shape()) return nullptr;
    const Value list = sorted_list(term->boundaries, node->inputs[0]->shape(), *sum);
    if (list == nullptr || (is_float(node->element()) && list->count() > 1 << 24)) return nullptr;
    const op::Bucketize rule{term->counts_ties,
                             term->counts_nan ? static_cast<std::uint32_t>(list->count()) : 0};
    const Value buckets = bucketize(term->x, list, rule,
                                    node->element() == Type::kInt64 ? Type::kInt64 : Type::kInt32);
    return reshape(cast(buckets, node->element()), node->shape());
  });
}

}  // namespace ingot
