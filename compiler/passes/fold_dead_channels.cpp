// Removes the dead output channels of int8 convolutions. A channel is dead if its weights are all
// zero, as after pruning, so that its output is constant. The 1 x 1 convolution that reads the
// channel adds its contribution to its own bias instead:
//
//   conv -> [depthwise ->] 1 x 1 conv   becomes the same chain with fewer channels in between
#include <algorithm>

#include "compiler/ops/ops.h"
#include "compiler/passes/passes.h"
#include "compiler/passes/producer.h"

namespace ingot {
namespace {

// SIMD kernels process this many channels at a time, so the channels kept are a multiple of it.
constexpr std::size_t kLanes = 8;

const op::Conv* as_integer_conv(Value node) {
  const auto* conv = node->as<op::Conv>();
  const bool is_fixed = conv != nullptr && node->element() == Type::kInt8 && !conv->is_transposed &&
                        node->inputs.size() == 3 && node->inputs[1]->is_constant() &&
                        node->inputs[2]->is_constant();
  return is_fixed ? conv : nullptr;
}

// Returns the int8 convolution that produces `x`, if nothing else reads its result. Otherwise
// returns null.
Value private_conv(Value x) {
  const Value producer = sole_producer(x);
  const bool fits = producer != nullptr && producer->shape() == x->shape() &&
                    as_integer_conv(producer) != nullptr;
  return fits ? producer : nullptr;
}

const IntegerArithmetic& arithmetic_of(Value conv) {
  return *conv->as<op::Conv>()->integer;  // NOLINT(*-optional-access)
}

bool is_dead(Value conv, std::size_t channel) {
  const Value weights = conv->inputs[1];
  const auto size = static_cast<std::size_t>(weights->count() / weights->shape()[0]);
  const auto zero = static_cast<std::byte>(arithmetic_of(conv).weight_zero_point);
  return std::ranges::all_of(std::span(*weights->data).subspan(channel * size, size),
                             [&](std::byte w) { return w == zero; });
}

// Returns the output of each channel of `conv` when its accumulator holds only the bias.
std::vector<std::int8_t> idle_results(Value conv) {
  Graph& graph = *conv->graph;
  const std::int64_t channels = conv->shape()[3];
  op::Matmul product{.b_is_transposed = true,
                     .activation = conv->as<op::Conv>()->activation,
                     .integer = arithmetic_of(conv)};
  const Value input =
      reshape(scalar(graph, Type::kInt8, arithmetic_of(conv).input_zero_point), {1, 1});
  return matmul(input, broadcast_to(input, {channels, 1}), conv->inputs[2], product)
      ->tensor()
      .to_vector<std::int8_t>();
}

Value keep_positions(Value constant, const Shape& kept, std::int64_t axis) {
  return gather(with_quantization(constant, std::nullopt),
                constant->graph->add_constant(Tensor::of({std::ssize(kept)}, kept)), axis);
}

// Rebuilds the convolution `node` on the input `x`, with only the output channels in `kept`.
Value narrowed(Value node, Value x, const Shape& kept) {
  op::Conv conv = *node->as<op::Conv>();
  IntegerArithmetic integer = arithmetic_of(node);
  if (const std::vector<double> all = integer.scales; all.size() > 1) {
    integer.scales.clear();
    for (const std::int64_t channel : kept)
      integer.scales.push_back(all[static_cast<std::size_t>(channel)]);
  }
  conv.integer = integer;
  if (conv.groups != 1) conv.groups = std::ssize(kept);
  Shape shape = node->shape();
  shape[3] = std::ssize(kept);
  node->graph->set_name(node->name);
  return node->graph->add(
      conv, {x, keep_positions(node->inputs[1], kept, 0), keep_positions(node->inputs[2], kept, 0)},
      node->type.moved_to(shape));
}

// Removes the dead channels from the input of the 1 x 1 convolution `node`, or returns null if none
// can go. `last` is the convolution that `node` reads. It is either the dense convolution `first`
// itself, or a depthwise convolution that reads `first`.
Value fold(Value node, Value last, Value first) {
  const auto channels = static_cast<std::size_t>(last->shape()[3]);
  const std::vector<std::int8_t> first_results = idle_results(first);
  std::vector<std::size_t> dead;
  for (std::size_t c = 0; c < channels; ++c) {
    const bool has_no_input = last != first && is_dead(first, c) &&
                              first_results[c] == arithmetic_of(last).input_zero_point;
    if (is_dead(last, c) || has_no_input) dead.push_back(c);
  }
  const std::size_t count =
      std::max(kLanes, (channels - dead.size() + kLanes - 1) / kLanes * kLanes);
  if (count >= channels) return nullptr;
  dead.resize(channels - count);

  const IntegerArithmetic& integer = arithmetic_of(node);
  const std::vector<std::int8_t> results = idle_results(last);
  const auto weights = node->inputs[1]->tensor().to_vector<std::int8_t>();
  auto bias = node->inputs[2]->tensor().to_vector<std::int32_t>();
  for (std::size_t n = 0; n < bias.size(); ++n) {
    std::int64_t sum = bias[n];
    for (const std::size_t c : dead)
      sum += std::int64_t{results[c] - integer.input_zero_point} *
             (weights[n * channels + c] - integer.weight_zero_point);
    bias[n] = static_cast<std::int32_t>(sum);  // Wraps, as the kernel's accumulator does.
  }
  Shape kept;
  for (std::size_t c = 0; c < channels; ++c) {
    if (!std::ranges::binary_search(dead, c)) kept.push_back(static_cast<std::int64_t>(c));
  }
  Value x = narrowed(first, first->inputs[0], kept);
  if (last != first) x = narrowed(last, x, kept);
  node->graph->set_name(node->name);
  return node->graph->add(node->op,
                          {x, keep_positions(node->inputs[1], kept, 3),
                           node->graph->add_constant(Tensor::of({std::ssize(bias)}, bias))},
                          node->type);
}

}  // namespace

void fold_dead_channels(Graph& graph) {
  graph.rewrite([&](Value node) -> Value {
    const op::Conv* reader = as_integer_conv(node);
    const auto is_pointwise = [](const Sweep& s) {
      return s.taps == 1 && s.before == 0 && s.after == 0;
    };
    if (reader == nullptr || reader->groups != 1 ||
        !std::ranges::all_of(reader->window, is_pointwise))
      return nullptr;
    const Value last = private_conv(node->inputs[0]);
    if (last == nullptr) return nullptr;
    const std::int64_t groups = last->as<op::Conv>()->groups;
    if (groups == 1) return fold(node, last, last);
    const Value first = private_conv(last->inputs[0]);
    const bool fits = first != nullptr && first->as<op::Conv>()->groups == 1 &&
                      groups == last->shape()[3] && groups == first->shape()[3];
    return fits ? fold(node, last, first) : nullptr;
  });
}

}  // namespace ingot
