// Finds the stages that follow a Fourier transform in a graph:
//
//   sum(x * x) over an axis of two  ->  power(x)
//   sqrt(power(x))                  ->  magnitude(x), whose square is power(x) again
//   matmul(x, mel matrix)           ->  bank(x)
#include <algorithm>
#include <cmath>

#include "compiler/ops/ops.h"
#include "compiler/passes/passes.h"

namespace ingot {
namespace {

// Returns x if `node` is x * x.
Value squared_by(Value node) {
  return node->is(fn::kMul) && node->inputs[0] == node->inputs[1] ? node->inputs[0] : nullptr;
}

Value fuse_power(Value node) {
  if (node->element() != Type::kFloat32) return nullptr;
  if (const auto* sum = node->as<op::Reduce>()) {
    const Value x = squared_by(node->inputs[0]);
    const bool adds_pairs = sum->function == fn::kSum && x != nullptr && sum->end == x->rank() &&
                            x->shape().back() == 2 && x->count() == 2 * node->count();
    return adds_pairs ? reshape(power_of(x), node->shape()) : nullptr;
  }
  const bool takes_root = node->is(fn::kSqrt);
  Value x = takes_root ? node->inputs[0] : squared_by(node);
  if (x != nullptr && x->is<op::View>()) x = x->inputs[0];
  const auto* power = x != nullptr ? x->as<op::Power>() : nullptr;
  if (power == nullptr || power->takes_root == takes_root) return nullptr;
  return reshape(power_of(x->inputs[0], takes_root), node->shape());
}

// Returns the rows of `matrix`, or its columns, if they look like a filter bank: few weights, none
// negative, in runs that move along the bins.
std::optional<FilterMatrix> filters_in(Value matrix, bool are_rows) {
  if (!matrix->is_constant() || matrix->rank() != 2) return std::nullopt;
  const auto count = static_cast<std::size_t>(matrix->shape()[are_rows ? 0 : 1]);
  const auto bins = static_cast<std::size_t>(matrix->shape()[are_rows ? 1 : 0]);
  const std::span weights(reinterpret_cast<const float*>(matrix->data->data()), count * bins);
  const auto is_weight = [](float weight) { return weight >= 0 && std::isfinite(weight); };
  if (count < 4 || bins < 32 || bins > UINT16_MAX || !std::ranges::all_of(weights, is_weight))
    return std::nullopt;

  FilterMatrix filters(count, std::vector<double>(bins));
  for (std::size_t i = 0; i < weights.size(); ++i)
    (are_rows ? filters[i / bins][i % bins] : filters[i % count][i / count]) = weights[i];
  std::int64_t stored = 0;
  std::int64_t last_first = 0;
  for (const auto& [first, length] : bank_of(filters).filters) {
    if (length != 0 && first < std::exchange(last_first, first)) return std::nullopt;
    stored += length;
  }
  const bool is_sparse = std::cmp_greater(stored, count) && 3 * stored <= matrix->count();
  return is_sparse ? std::optional(std::move(filters)) : std::nullopt;
}

Value make_bank(Value node) {
  const auto* product = node->as<op::Matmul>();
  if (product == nullptr || node->element() != Type::kFloat32 || product->integer) return nullptr;
  const Value a = node->inputs[0], b = node->inputs[1];
  Value sums = nullptr;
  if (const std::optional<FilterMatrix> filters = filters_in(b, product->b_is_transposed)) {
    sums = filter_bank(a, *filters);
  } else if (const std::optional<FilterMatrix> rows = filters_in(a, true)) {
    sums = swap_last_axes(filter_bank(product->b_is_transposed ? b : swap_last_axes(b), *rows));
  } else {
    return nullptr;
  }
  if (node->inputs.size() > 2 && uniform_value(node->inputs[2]) != 0.0)
    sums = add(sums, node->inputs[2]);
  return clamp(sums, product->activation);
}

}  // namespace

void recognize_spectra(Graph& graph) {
  if (!graph.allows_format(2)) return;
  const bool has_fft = std::ranges::any_of(graph.all_nodes(), &Node::is<op::Fft>);
  graph.rewrite([&](Value node) {
    const Value power = has_fft ? fuse_power(node) : nullptr;
    return power != nullptr ? power : make_bank(node);
  });
}

}  // namespace ingot
