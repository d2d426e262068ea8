// Imports the attention operators that ONNX Runtime's transformer optimiser writes.
#include <algorithm>
#include <cmath>
#include "compiler/import/onnx/attention.h"
#include "compiler/import/onnx/integer.h"

namespace ingot::onnx {
namespace {

// The operands of attention. The first three are [batch, heads, length, size], and the keys and
// values include `past` earlier ones. `mask` and `bias` may be null.
struct Heads {
  Value queries;
  Value keys;
  Value values;
  std::int64_t past;
  Value mask;
  Value bias;
};

// Returns whether `mask` keeps each key, in a shape that broadcasts to `scores`. A mask is a flag
// for each key or for each query and key, or each sequence's end, optionally followed by their
// starts.
Value is_kept_by(Value mask, const Shape& scores) {
  const std::int64_t batch = scores[0];
  if (mask->rank() == 2 || mask->rank() == 3) {
    return elementwise(
        fn::kLess,
        {scalar(mask, 0), unsqueeze(mask, mask->rank() == 2 ? AxisList{1, 2} : AxisList{1})});
  }
  require(mask->shape() == Shape{batch} || mask->shape() == Shape{2 * batch},
          "a mask of shape {} is not supported", to_string(mask->shape()));
  const Value keys = cast(positions(*mask->graph, scores[3]), mask->element());
  const auto bounds = [&](std::int64_t first) {
    return reshape(slice(mask, 0, first, batch), {batch, 1, 1, 1});
  };
  const Value is_before_end = elementwise(fn::kLess, {keys, bounds(0)});
  if (mask->count() == batch) return is_before_end;
  return elementwise(fn::kAnd, {is_before_end, elementwise(fn::kLessEqual, {bounds(batch), keys})});
}

Value attend(Call& call, const Heads& heads) {
  const float given = call.real("scale", 0);
  const double scale =
      given != 0 ? given : 1 / std::sqrt(static_cast<double>(heads.queries->shape()[3]));
  Value scores = matmul(multiply(heads.queries, scalar(heads.queries, scale)), heads.keys, nullptr,
                        {.b_is_transposed = true});
  const Shape shape = scores->shape();
  const auto add_where_hidden = [&](Value is_visible, double penalty) {
    scores = add(scores, select(is_visible, scalar(scores, 0), scalar(scores, penalty)));
  };
  const float penalty = call.real("mask_filter_value", -10000);
  if (heads.bias != nullptr) scores = add(scores, heads.bias);
  if (heads.mask != nullptr) add_where_hidden(is_kept_by(heads.mask, shape), penalty);
  require(scores->shape() == shape, "its mask or bias does not fit its scores {}",
          to_string(shape));
  if (call.flag("unidirectional"))
    add_where_hidden(is_causally_visible(scores, heads.past), -HUGE_VAL);
  return join_heads(matmul(softmax(scores, -1), heads.values));
}

// Attends with the queries, keys and values that `project(first, count)` gives as ranges of the
// `width` columns of one layer. Returns the result and the keys and values to cache.
Outputs attend_to_self(Call& call, std::int64_t width,
                       const std::function<Value(std::int64_t, std::int64_t)>& project, Value mask,
                       Value past, Value bias) {
  require(!call.flag("do_rotary") && !call.flag("past_present_share_buffer"),
          "rotary embeddings and a shared cache are not supported");
  call.ignore("rotary_embedding_dim");
  const Shape sizes = call.find<Shape>("qkv_hidden_sizes").value_or(Shape(3, width / 3));
  require(sizes.size() == 3 && std::ranges::min(sizes) >= 1 && std::ranges::max(sizes) <= width &&
              sizes[0] + sizes[1] + sizes[2] == width,
          "its weights' {} columns do not split into {}", width, to_string(sizes));
  require(past == nullptr || past->rank() == 5, "its past state does not have five axes");
  Values parts;
  for (std::int64_t first = 0; const std::int64_t size : sizes) {
    const Value now = split_heads(project(std::exchange(first, first + size), size),
                                  call.get<std::int64_t>("num_heads"));
    const bool is_cached = past != nullptr && !parts.empty();
    parts.push_back(
        is_cached ? concat({squeeze(slice(past, 0, std::ssize(parts) - 1, 1), {0}), now}, 2) : now);
  }
  Values results{attend(
      call, {parts[0], parts[1], parts[2], past != nullptr ? past->shape()[3] : 0, mask, bias})};
  if (call.output_count() > 1 && sizes[1] == sizes[2])
    results.push_back(stack({parts[1], parts[2]}, 0));
  return results;
}

// Returns `count` columns of `x` from `first` on. A single number or null stands for all columns.
Value columns_of(Value x, std::int64_t first, std::int64_t count) {
  return x == nullptr || x->count() == 1 ? x : slice(x, x->rank() - 1, first, count);
}

std::int64_t width_of(Value weights) {
  require(weights->rank() == 2, "its weights {} are not a matrix", to_string(weights->shape()));
  return weights->shape()[1];
}

Outputs packed_attention(Call& call) {
  const auto project = [&](std::int64_t first, std::int64_t count) {
    return matmul(call[0], columns_of(call[1], first, count),
                  columns_of(call.optional(2), first, count));
  };
  return attend_to_self(call, width_of(call[1]), project, call.optional(3), call.optional(4),
                        call.optional(5));
}

Outputs quantized_attention(Call& call) {
  const auto project = [&](std::int64_t first, std::int64_t count) {
    const auto part = [&](Value x) { return columns_of(x, first, count); };
    return scaled_product({call[0], call[3], call.optional(6)},
                          {part(call[1]), part(call[4]), part(call.optional(7))}, part(call[2]));
  };
  return attend_to_self(call, width_of(call[1]), project, call.optional(5), call.optional(8),
                        nullptr);
}

Outputs multi_head_attention(Call& call) {
  require(call.optional(8) == nullptr && call.optional(9) == nullptr,
          "a shared cache is not supported");
  require(call[0]->rank() == 3 && call.optional(2) != nullptr,
          "packed queries, keys and values are not supported");
  Values parts;
  for (std::int64_t first = 0; parts.size() < 3;) {
    Value x = call[parts.size()];
    // Keys and values of rank 4 come from an encoder, and already have their bias and their heads.
    if (x->rank() == 3 && call.optional(3) != nullptr)
      x = add(x, columns_of(call[3], std::exchange(first, first + x->shape()[2]), x->shape()[2]));
    if (x->rank() != 4) x = split_heads(x, call.get<std::int64_t>("num_heads"));
    const Value past = parts.empty() ? nullptr : call.optional(5 + parts.size());
    parts.push_back(past != nullptr ? concat({past, x}, 2) : x);
  }
  const std::int64_t past = call.optional(6) != nullptr ? call[6]->shape()[2] : 0;
  require(!call.flag("unidirectional") || past + parts[0]->shape()[2] == parts[1]->shape()[2],
          "it is unidirectional, and has another number of new keys than of queries");
  return Values{
      attend(call, {parts[0], parts[1], parts[2], past, call.optional(4), call.optional(5)}),
      parts[1], parts[2]};
}

constexpr Operator kFusedAttentionOperators[] = {
    {"com.microsoft.Attention", packed_attention, "no rotary embedding, shared cache or 4-D mask"},
    {"com.microsoft.MultiHeadAttention", multi_head_attention,
     "no packed operands or shared cache"},
    {"com.microsoft.QAttention", quantized_attention, "as com.microsoft.Attention"},
};

}  // namespace

std::span<const Operator> fused_attention_operators() { return kFusedAttentionOperators; }

}  // namespace ingot::onnx
