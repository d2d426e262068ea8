// Imports ONNX's transformer operators: attention, linear attention, rotary embedding and causal
// convolution.
#include "compiler/import/onnx/attention.h"

#include <cmath>

#include "compiler/import/onnx/images.h"
#include "compiler/ops/ops.h"

namespace ingot::onnx {
namespace {

constexpr double kMasked = -std::numeric_limits<double>::infinity();

Value with_heads(Call& call, Value x, std::string_view attribute) {
  const std::int64_t heads = call.integer(attribute, 0);
  return x->rank() == 4 ? x : split_heads(x, heads);
}

// Multiplies `a` by `b` for grouped-query attention, where several heads of `a` share one head of
// `b`. Those heads of `a` become extra rows of a single matmul, so `b` need not be repeated.
Value grouped_product(Value a, Value b, bool b_is_transposed) {
  const Shape& s = a->shape();
  const std::int64_t groups = b->shape()[1];
  require(groups >= 1 && s[1] % groups == 0, "{} query heads cannot share {} key heads", s[1],
          groups);
  const Value product = matmul(reshape(a, {s[0], groups, s[1] / groups * s[2], s[3]}), b, nullptr,
                               {.b_is_transposed = b_is_transposed});
  return reshape(product, {s[0], s[1], s[2], product->shape()[3]});
}

double usual_scale(Value query) { return 1 / std::sqrt(static_cast<double>(query->shape()[3])); }

// Combines all of the call's attention masks into one bias to add to `scores`. Returns null if the
// call has no mask. `past` is the number of cached keys.
Value attention_bias(Call& call, Value scores, std::int64_t past) {
  Graph& graph = call.graph();
  const std::int64_t keys = scores->shape()[3];
  Value bias = nullptr;
  const auto apply = [&](Value mask) {
    if (mask->element() == Type::kBool)
      mask = select(mask, scalar(scores, 0), scalar(scores, kMasked));
    bias = bias != nullptr ? add(bias, mask) : mask;
  };
  if (const Value mask = call.optional(3)) {
    apply(mask);
    // From opset 24 on, the mask may omit the last keys, which then count as masked. A last extent
    // of 1 is therefore ambiguous, because it could also mean broadcasting.
    const std::int64_t given = with_rank(mask->shape(), 1).back();
    require(given != 1 || keys == 1 || call.opset() < 24,
            "its mask {} may be meant to broadcast or to be padded; expand it to {} keys",
            to_string(mask->shape()), keys);
    Shape after(mask->rank());
    if (given != 1) after.back() = std::max<std::int64_t>(keys - given, 0);
    bias = pad(bias, Shape(after.size()), after, scalar(scores, kMasked));
  }
  require(!call.flag("is_causal") || call.optional(6) == nullptr,
          "runtimes disagree on is_causal with nonpad_kv_seqlen; give it a mask instead");
  if (call.flag("is_causal")) apply(is_causally_visible(scores, past));
  if (const Value lengths = call.optional(6))
    apply(elementwise(fn::kLess, {positions(graph, keys), reshape(lengths, {-1, 1, 1, 1})}));
  return bias;
}

// Returns the softmax of `scores` over the keys. As in PyTorch, a query for which `bias` masks
// every key gets weights of zero.
Value weigh_keys(Value scores, Value bias) {
  const Value weights = softmax(scores, -1);
  if (bias == nullptr || bias->rank() == 0) return weights;
  const Value best = reduce(fn::kMax, bias, {-1}, true);
  const Value is_blind = elementwise(fn::kEqual, {best, scalar(best, kMasked)});
  return uniform_value(is_blind) == 0 ? weights : select(is_blind, scalar(weights, 0), weights);
}

Outputs attention(Call& call) {
  const Value query = with_heads(call, call[0], "q_num_heads");
  const auto with_past = [&](std::size_t now, std::size_t past) {
    const Value x = with_heads(call, call[now], "kv_num_heads");
    return call.optional(past) != nullptr ? concat({call[past], x}, 2) : x;
  };
  const Value keys = with_past(1, 4);
  const Value values = with_past(2, 5);
  require(call.integer("softmax_precision", 1) == 1, "its softmax is not in float32");

  // Keeps the scores after each stage, because `qk_matmul_output_mode` selects one of those stages
  // as the last output.
  const Value scale = scalar(query, call.find<float>("scale").value_or(usual_scale(query)));
  const Value raw = grouped_product(multiply(query, scale), keys, true);
  const float cap = call.real("softcap", 0);
  const Value capped =
      cap > 0 ? multiply(elementwise(fn::kTanh, {divide(raw, scalar(raw, cap))}), scalar(raw, cap))
              : raw;
  const Value bias =
      attention_bias(call, raw, call.optional(4) != nullptr ? call[4]->shape()[2] : 0);
  const Value masked = bias != nullptr ? add(capped, broadcast_to(bias, raw->shape())) : capped;
  // A causal mask alone leaves every query a key.
  const bool may_mask_all = call.optional(3) != nullptr || call.optional(6) != nullptr;
  const Values stages{raw, capped, masked, weigh_keys(masked, may_mask_all ? bias : nullptr)};
  const std::int64_t shown = call.integer("qk_matmul_output_mode", 0);
  require(shown >= 0 && shown < std::ssize(stages), "qk_matmul_output_mode {} is not supported",
          shown);

  const Value result = grouped_product(stages.back(), values, false);
  return Values{call[0]->rank() == 3 ? join_heads(result) : result, keys, values,
                stages[static_cast<std::size_t>(shown)]};
}

Outputs rotary_embedding(Call& call) {
  const Value x = with_heads(call, call[0], "num_heads");
  const std::int64_t size = x->shape()[3];
  const std::int64_t given = call.integer("rotary_embedding_dim", 0);
  const std::int64_t half = (given != 0 ? given : size) / 2;
  const auto factors = [&](std::size_t index) {
    const Value rows = call.optional(3) != nullptr ? gather(call[index], call[3], 0) : call[index];
    require(rows->rank() == 3 && rows->shape()[2] == half,
            "its cache {} does not have {} angles for each position",
            to_string(call[index]->shape()), half);
    return unsqueeze(rows, {1});
  };
  const Value cosines = factors(1);
  const Value sines = factors(2);
  const bool is_interleaved = call.flag("interleaved");
  const std::int64_t step = is_interleaved ? 2 : 1;
  const Value a = slice(x, 3, 0, half, step);
  const Value b = slice(x, 3, is_interleaved ? 1 : half, half, step);
  const auto weighted = [&](const Function& join, Value for_a, Value for_b) {
    const Value first = multiply(a, for_a);
    return elementwise(join, {first, multiply(b, for_b)});
  };
  const Value pairs =
      stack({weighted(fn::kSub, cosines, sines), weighted(fn::kAdd, sines, cosines)},
            is_interleaved ? 4 : 3);
  const Shape& s = x->shape();
  const Value result = concat(
      {reshape(pairs, {s[0], s[1], s[2], 2 * half}), slice(x, 3, 2 * half, size - 2 * half)}, 3);
  return call[0]->rank() == 3 ? join_heads(result) : result;
}

// Imports LinearAttention, unrolled over time. Each head keeps a state matrix that maps keys to
// values. For every token the matrix is decayed (gated rules) and the token's key-value product is
// added, after subtracting what the matrix already predicts (delta rules).
Outputs linear_attention(Call& call) {
  call.ignore("chunk_size");  // The chunk size is only a hint for training.
  const std::int64_t key_heads = call.integer("kv_num_heads", 0);
  const std::int64_t value_heads = call.integer("v_num_heads", 0);
  const std::int64_t heads = value_heads != 0 ? value_heads : key_heads;
  const Value values = split_heads(call[2], heads);
  // With heads of their own, the values share each head of the keys and of the queries.
  const auto shared = [&](Value x) {
    if (value_heads == 0) return x;
    const Shape& s = x->shape();
    require(s[1] == key_heads && heads % key_heads == 0, "{} value heads cannot share {} heads",
            heads, s[1]);
    return reshape(broadcast_to(unsqueeze(x, {2}), {s[0], s[1], heads / s[1], s[2], s[3]}),
                   {s[0], heads, s[2], s[3]});
  };
  const Value keys = shared(split_heads(call[1], key_heads));
  const Value query = shared(with_heads(call, call[0], "q_num_heads"));
  const std::string rule = call.text("update_rule", "gated_delta");
  require(rule == "linear" || rule == "gated" || rule == "delta" || rule == "gated_delta",
          "the rule '{}' is not supported", rule);
  const Value decays =
      rule.starts_with("gated") ? elementwise(fn::kExp, {split_heads(call[4], heads)}) : nullptr;
  const Value rates = rule.ends_with("delta")
                          ? split_heads(call[5], call[5]->shape()[resolve_axis(2, call[5]->rank())])
                          : nullptr;
  const float given = call.real("scale", 0);
  const Value scaled = multiply(query, scalar(query, given != 0 ? given : usual_scale(query)));

  Value memory = broadcast_to(call.optional(3) != nullptr ? call[3] : scalar(query, 0),
                              {keys->shape()[0], heads, keys->shape()[3], values->shape()[3]});
  Values outputs;
  Values memories;
  for (std::int64_t time = 0; time < query->shape()[2]; ++time) {
    check_unrolling(time + 1);
    const auto now = [&](Value x) { return slice(x, 2, time, 1); };
    if (decays != nullptr) memory = multiply(memory, swap_last_axes(now(decays)));
    Value update = now(values);
    if (rates != nullptr) {
      update = subtract(update, matmul(now(keys), memory));
      update = multiply(update, now(rates));
    }
    memory = add(memory, multiply(swap_last_axes(now(keys)), update));
    outputs.push_back(grouped_product(now(scaled), memory, false));
    memories.push_back(memory);
  }
  Values results{join_heads(concat(outputs, 2)), memory};
  if (call.output_count() > 2) results.push_back(stack(memories, 1));
  return results;
}

Outputs causal_convolution(Call& call) {
  const Value x = call[0];
  require(x->rank() == 3 && call[1]->rank() == 3, "its operands {} and {} must have three axes",
          to_string(x->shape()), to_string(call[1]->shape()));
  const Sweep sweep{.taps = call[1]->shape()[2], .dilation = call.integer("dilation", 1)};
  check_window({Sweep(), sweep});
  const std::int64_t kept = sweep.span() - 1;
  const Value past = broadcast_to(call.optional(3) != nullptr ? call[3] : scalar(x, 0),
                                  {x->shape()[0], x->shape()[1], kept});
  const Value whole = concat({past, x}, 2);
  const Value image = channels_last(whole);
  Value result = channels_first(
      convolve(image, channels_last(call[1]), call.optional(2), {{Sweep(), sweep}, x->shape()[1]}),
      3);
  if (const std::string activation = call.text("activation", "none"); activation != "none") {
    require(activation == "silu" || activation == "swish", "the activation '{}' is not supported",
            activation);
    result = multiply(result, elementwise(fn::kSigmoid, {result}));
  }
  return Values{result, slice(whole, 2, x->shape()[2], kept)};
}

constexpr Operator kAttentionOperators[] = {
    {"Attention", attention,
     "float32; a query with every key masked gives zeros; not is_causal with nonpad_kv_seqlen"},
    {"CausalConvWithState", causal_convolution, "float32"},
    {"LinearAttention", linear_attention, "float32"},
    {"RotaryEmbedding", rotary_embedding},
};

}  // namespace

Value split_heads(Value x, std::int64_t heads) {
  require(x->rank() == 3 && heads >= 1 && x->shape()[2] % heads == 0,
          "its operand {} does not split into {} heads", to_string(x->shape()), heads);
  const Shape& s = x->shape();
  return transpose(reshape(x, {s[0], s[1], heads, s[2] / heads}), AxisList{0, 2, 1, 3});
}

Value join_heads(Value x) {
  const Shape& s = x->shape();
  return reshape(transpose(x, AxisList{0, 2, 1, 3}), {s[0], s[2], s[1] * s[3]});
}

Value is_causally_visible(Value scores, std::int64_t past) {
  Graph& graph = *scores->graph;
  const Value rows = unsqueeze(positions(graph, scores->shape()[2]), {1});
  const Value last_seen = add(rows, scalar(rows, static_cast<double>(past)));
  const std::int64_t keys = scores->shape()[3];
  return elementwise(fn::kLessEqual,
                     {positions(graph, keys), unfolded(last_seen, rows->count() * keys)});
}

std::span<const Operator> attention_operators() { return kAttentionOperators; }

}  // namespace ingot::onnx
