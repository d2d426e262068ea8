// Imports TFLite's plain RNN operators and SVDF.
#include "compiler/import/tflite/quantized.h"
#include "compiler/import/tflite/sequence.h"

namespace ingot::tflite {
namespace {

Value times(Value x, Value weights, Value bias = nullptr) {
  return matmul(x, weights, bias, {.b_is_transposed = true});
}

// Runs one direction of an RNN over the sequence `x`. The call's four inputs from index `first` are
// the input weights, the recurrent weights, the bias and the state. If `extra` is not null, that
// sequence is a second input, whose weights are the call's input `extra_weights`.
Value recur(const Call& call, Value x, std::size_t first, FusedActivation activation,
            Direction direction = Direction::kForward, Value extra = nullptr,
            std::size_t extra_weights = 0) {
  const std::int64_t width = rows_of(call, first);
  const auto project = [&](const Values& part) {
    const Value own = times(part[0], parameter(call, first, {width, x->shape()[2]}),
                            parameter(call, first + 2, {width}));
    return extra == nullptr
               ? own
               : add(own,
                     times(part[1], parameter(call, extra_weights, {width, extra->shape()[2]})));
  };
  const Value weights = parameter(call, first + 1, {width, width});
  const Activate activate = activation_of(activation);
  Value hidden = state_of(call, first + 3, {x->shape()[1], width});
  const Value all = run_over_time({x, extra}, direction, project, {&hidden}, [&](Value input) {
    return hidden = rnn_step(weights, activate, input, hidden);
  });
  call.update(first + 3, hidden);
  return all;
}

Outputs single_step(const Call& call) {
  const Value x = reshape(call[0], {1, rows_of(call, 0), -1});
  return squeeze(recur(call, x, 1, call.options<RNNOptions>().activation), {0});
}

Outputs one_way(const Call& call) {
  const auto options = call.options<SequenceRNNOptions>();
  const Value x = in_time_order(call[0], options.time_major);
  return in_time_order(recur(call, x, 1, options.activation), options.time_major);
}

Outputs two_ways(const Call& call) {
  const auto options = call.options<BidirectionalSequenceRNNOptions>();
  const TwoWays x(call[0], call.optional(9), call.optional(10) != nullptr, options.time_major);
  const Value forward =
      recur(call, x.forward, 1, options.activation, Direction::kForward, x.auxiliary, 10);
  const Value backward =
      recur(call, x.backward, 5, options.activation, Direction::kBackward, x.auxiliary, 11);
  return both_ways(forward, backward, options.merge_outputs, options.time_major);
}

// Imports SVDF. Each filter keeps its last `memory` responses to the input as state, and takes a
// weighted sum of them over time. Each output unit is the sum of `rank` filters.
Outputs svdf(const Call& call) {
  const auto options = call.options<SVDFOptions>();
  const std::int64_t batch = rows_of(call, 0);
  const std::int64_t filters = rows_of(call, 2);
  const std::int64_t memory = call[2]->shape()[1];
  require(options.rank >= 1 && filters % options.rank == 0,
          "its rank {} does not divide {} filters", options.rank, filters);
  const std::int64_t units = filters / options.rank;
  const Value x = call[0];
  const Value features = parameter(call, 1, {filters, x->shape()[1]});
  const Value over_time = parameter(call, 2, {filters, memory});
  const Value bias = call.optional(3) != nullptr ? parameter(call, 3, {units}) : nullptr;
  const Value state = state_of(call, 4, {batch, filters, memory});

  const auto remember = [&](Value responses) {
    const Value next = concat({slice(state, 2, 1, memory - 1), unsqueeze(responses, {2})}, 2);
    call.update(4, next);
    return next;
  };
  const auto weigh = [&](Value responses, Value weights) {
    const Value terms = reshape(multiply(responses, weights), {batch, units, -1});
    const Value sums = reduce(fn::kSum, terms, {2}, false);
    return bias != nullptr ? add(sums, bias) : sums;
  };
  if (!x->type.quantization) {
    const Value sums = weigh(remember(times(x, features)), over_time);
    const Activate activate = activation_of(options.activation);
    return activate ? activate(sums) : elementwise(fn::kTanh, {sums});
  }

  // The int8 reference kernel requires a fused ReLU but does not apply one. It relies on the output
  // saturating to its range instead.
  require(
      options.activation == FusedActivation::RELU || options.activation == FusedActivation::NONE,
      "the fused activation {} is not supported on int8",
      EnumNameFusedActivation(options.activation));
  require_int8(x);
  const auto [kept, kept_zero_point] = scale_of(state->type);
  const Scale out = scale_of(call.output());
  const double to_state = double{scale_of(x->type).scale} * symmetric_scale(features) / kept;
  const double factor = double{kept} * symmetric_scale(over_time) / out.scale;
  if (state->element() == Type::kInt16 && kept_zero_point == 0 && call.graph().allows_format(2)) {
    // Each unit is a group of a convolution, which weighs the memory of its filters.
    const Value all = remember(ingot::rescale(integer_sums(x, features), Type::kInt16,
                                              {.factor = FixedPoint::of(to_state)}));
    const Value sums = convolve(
        reshape(all, {1, 1, batch, -1}), reshape(over_time, {units, 1, 1, -1}), bias,
        {.groups = units, .integer = {{.output_zero_point = out.zero_point, .scales = {factor}}}});
    return ingot::rescale(reshape(sums, {batch, units}), call.output().element, {});
  }
  const Value responses = requantize(integer_sums(x, features), to_state, state->type);
  const Value kept_steps =
      subtract_zero_point(with_quantization(remember(responses), state->type.quantization));
  return requantize(weigh(kept_steps, subtract_zero_point(over_time)), factor, call.output());
}

constexpr Operator kRecurrentOperators[] = {
    {"BIDIRECTIONAL_SEQUENCE_RNN", two_ways, "float32"},
    {"RNN", single_step, "float32"},
    {"SVDF", svdf,
     "with int8, the only fused activation is ReLU, which the output's range applies, as in "
     "TensorFlow Lite"},
    {"UNIDIRECTIONAL_SEQUENCE_RNN", one_way, "float32"},
};

}  // namespace

std::span<const Operator> recurrent_operators() { return kRecurrentOperators; }

}  // namespace ingot::tflite
