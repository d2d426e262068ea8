// Derives the staircase of a node from those of its inputs, by evaluating the node on each piece.
#include "compiler/passes/staircase.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "compiler/ops/ops.h"
#include "kernels/math/key.h"

namespace ingot {
namespace {

// Returns the lowest and highest keys that a number of type `type` can have.
std::pair<std::int64_t, std::int64_t> key_range(Type type) {
  if (type == Type::kFloat32) return {-kInfinityKey, kInfinityKey};
  if (type == Type::kInt32) return {INT32_MIN, INT32_MAX};
  return {INT64_MIN, INT64_MAX};
}

// Appends to `starts` the keys at which a comparison with any of `values` can change its result.
void add_edges(const Tensor& values, std::vector<std::int64_t>& starts) {
  std::vector<std::int64_t> keys;
  if (values.type != Type::kFloat32) keys = values.integers();
  for (const float value :
       values.type == Type::kFloat32 ? values.values<float>() : std::span<const float>()) {
    if (!std::isnan(value)) keys.push_back(key_of(value));
  }
  for (const std::int64_t key : keys) {
    if (key > key_range(values.type).first) starts.push_back(key);
    if (key < key_range(values.type).second) starts.push_back(key + 1);
  }
}

std::span<const std::byte> element_of(const Tensor& tensor, std::size_t index) {
  return std::span(tensor.bytes)
      .subspan(index * element_bytes(tensor.type), element_bytes(tensor.type));
}

void append(Tensor& list, std::span<const std::byte> element) {
  list.bytes.insert(list.bytes.end(), element.begin(), element.end());
  ++list.shape[0];
}

// Returns the staircase's result on each of the finer pieces that begin at `starts`, followed by
// its result for NaN.
Tensor sample(const Staircase& staircase, const std::vector<std::int64_t>& starts) {
  Tensor results{staircase.results.type, {0}};
  for (const std::int64_t start : starts) {
    const auto after = std::ranges::upper_bound(staircase.starts, start) - staircase.starts.begin();
    append(results, element_of(staircase.results, static_cast<std::size_t>(after) - 1));
  }
  append(results, element_of(staircase.results, staircase.starts.size()));
  return results;
}

// Returns the source's own value at the start of each piece, followed by NaN. Integer types have no
// NaN, so they repeat the first value instead.
Tensor sample_source(Type type, std::vector<std::int64_t> starts) {
  starts[0] = key_range(type).first;
  starts.push_back(type == Type::kFloat32 ? INT32_MAX : starts[0]);
  return values_of_keys(type, starts);
}

Staircase merge_equal_pieces(const Staircase& fine) {
  Staircase merged{fine.source, {}, {fine.results.type, {0}}, fine.largest_table};
  for (std::size_t i = 0; i < fine.starts.size(); ++i) {
    if (i > 0 && std::ranges::equal(element_of(fine.results, i), element_of(fine.results, i - 1)))
      continue;
    merged.starts.push_back(fine.starts[i]);
    append(merged.results, element_of(fine.results, i));
  }
  append(merged.results, element_of(fine.results, fine.starts.size()));
  return merged;
}

// Evaluates the node's operation on `operands`, which hold a sample for each piece, and returns
// `result` with those values. Returns nothing if the evaluation fails on any piece, for example by
// dividing by zero.
std::optional<Staircase> apply(Value node, std::vector<Tensor> operands, Staircase result) {
  Graph sketch(evaluate);
  Values inputs;
  for (Tensor& operand : operands) inputs.push_back(sketch.add_constant(std::move(operand)));
  try {
    result.results =
        sketch.add(node->op, inputs, {node->element(), {std::ssize(result.starts) + 1}})->tensor();
  } catch (const Error&) {
    return std::nullopt;
  }
  return merge_equal_pieces(result);
}

Value without_view(Value x) { return x->is<op::View>() ? x->inputs[0] : x; }

}  // namespace

Tensor values_of_keys(Type type, const std::vector<std::int64_t>& keys) {
  if (type == Type::kInt64) return Tensor::of({std::ssize(keys)}, keys);
  std::vector<std::int32_t> words;
  words.reserve(keys.size());
  for (const std::int64_t key : keys) {
    const auto word = static_cast<std::int32_t>(key);
    words.push_back(type == Type::kFloat32 ? std::bit_cast<std::int32_t>(float_of(word)) : word);
  }
  return {type, {std::ssize(keys)}, to_bytes(words)};
}

const Staircase* Staircases::find(Value node) {
  if (!known_.contains(node)) known_.emplace(node, derive(node));
  const std::optional<Staircase>& found = known_.at(node);
  return found ? &*found : nullptr;
}

std::optional<Staircase> Staircases::derive(Value node) {
  if (uniform_value(node)) {
    Staircase uniform{.results = {node->element(), {0}}};
    for (int i = 0; i < 2; ++i)
      append(uniform.results, std::span(*node->data).first(element_bytes(node->element())));
    return uniform;
  }
  if (node->is<op::Elementwise>()) return derive_elementwise(node);
  if (node->is<op::Gather>()) return derive_gather(node);
  const bool is_view = node->is<op::View>();
  const Staircase* input = is_view || node->is<op::Slice>() ? find(node->inputs[0]) : nullptr;
  return input != nullptr && (is_view || input->source == nullptr) ? std::optional(*input)
                                                                   : std::nullopt;
}

std::optional<Staircase> Staircases::derive_elementwise(Value node) {
  const bool compares = node->is(fn::kLess) || node->is(fn::kLessEqual) || node->is(fn::kEqual);
  Staircase result;
  for (std::size_t i = 0; i < node->inputs.size(); ++i) {
    const Value input = node->inputs[i];
    const Staircase* known = find(input);
    if (known != nullptr) {
      result.starts.insert(result.starts.end(), known->starts.begin(), known->starts.end());
      result.largest_table = std::max(result.largest_table, known->largest_table);
    } else {
      const Staircase* other =
          compares && !input->is_constant() ? find(node->inputs[1 - i]) : nullptr;
      if (other == nullptr) return std::nullopt;
      add_edges(other->results, result.starts);
    }
    const Value source = known != nullptr ? known->source : without_view(input);
    if (source == nullptr) continue;
    if (input->count() != node->count() || (result.source != nullptr && result.source != source))
      return std::nullopt;
    result.source = source;
  }
  std::ranges::sort(result.starts);
  result.starts.erase(std::ranges::unique(result.starts).begin(), result.starts.end());

  std::vector<Tensor> operands;
  for (const Value input : node->inputs) {
    const Staircase* known = find(input);
    operands.push_back(known != nullptr ? sample(*known, result.starts)
                                        : sample_source(input->element(), result.starts));
  }
  return apply(node, std::move(operands), std::move(result));
}

std::optional<Staircase> Staircases::derive_gather(Value node) {
  const Value table = node->inputs[0];
  const Staircase* indices =
      table->is_constant() && table->rank() == 1 ? find(node->inputs[1]) : nullptr;
  if (indices == nullptr) return std::nullopt;
  Staircase result = *indices;
  result.largest_table = std::max(result.largest_table, table->count());
  return apply(node, {table->tensor(), indices->results}, std::move(result));
}

}  // namespace ingot
