// Implements the loop over time and the operand checks that TFLite's recurrent operators share.
#include "compiler/import/tflite/sequence.h"

#include "compiler/import/tflite/quantized.h"

namespace ingot::tflite {

Value in_time_order(Value x, bool is_time_major) {
  require(x->rank() == 3 && x->count() != 0, "its input of shape {} is no batch of sequences",
          to_string(x->shape()));
  return is_time_major ? x : transpose(x, AxisOrder{1, 0, 2});
}

Value run_over_time(Values sequences, Direction direction,
                    const std::function<Value(const Values&)>& project,
                    const std::vector<Value*>& states, const std::function<Value(Value)>& step) {
  std::erase(sequences, nullptr);
  const auto load = [&](const Values& values) {
    for (std::size_t i = 0; i < states.size(); ++i) *states[i] = values[i];
  };
  const auto store = [&](Values& values) {
    std::ranges::transform(states, values.begin(), [](const Value* state) { return *state; });
  };
  const auto one_step = [&](Value projected, Value /*time*/, Values& values) {
    load(values);
    const Value output = step(projected);
    store(values);
    return output;
  };
  Values values(states.size());
  store(values);
  const Value all = recur_over(
      {std::move(sequences), project, one_step, direction == Direction::kBackward}, values);
  load(values);
  return all;
}

Value parameter(const Call& call, std::size_t index, const Shape& shape) {
  // uint8 is refused because TensorFlow Lite reads such weights as int8, ignoring their zero point.
  require(call.declared(index)->element() != Type::kUint8, "it is not supported on uint8");
  require(call[index]->shape() == shape, "its input {} has the shape {}, not {}", index,
          to_string(call[index]->shape()), to_string(shape));
  return weights_for(call, index, call[0]->element());
}

std::int64_t rows_of(const Call& call, std::size_t index) {
  require(call[index]->rank() == 2 && call[index]->count() != 0,
          "its input {} of shape {} is no matrix", index, to_string(call[index]->shape()));
  return call[index]->shape()[0];
}

Value state_of(const Call& call, std::size_t index, const Shape& shape) {
  require(call[index]->count() == count_elements(shape),
          "its state of shape {} must be {}; it fixes the batch size",
          to_string(call[index]->shape()), to_string(shape));
  return reshape(call[index], shape);
}

Activate activation_of(FusedActivation activation) {
  if (activation == FusedActivation::TANH) return {};
  return [bounds = bounds_of(activation, {})](Value x) { return clamp(x, bounds); };
}

TwoWays::TwoWays(Value input, Value second, bool is_weighted, bool is_time_major)
    : forward(in_time_order(input, is_time_major)), backward(forward) {
  require(second != nullptr || !is_weighted, "it has weights for an auxiliary input that it lacks");
  if (second == nullptr) return;
  (is_weighted ? auxiliary : backward) = in_time_order(second, is_time_major);
  require(std::equal(input->shape().begin(), input->shape().end() - 1, second->shape().begin()),
          "its inputs {} and {} differ in length or batch size", to_string(input->shape()),
          to_string(second->shape()));
}

Outputs both_ways(Value forward, Value backward, bool merges, bool is_time_major) {
  const Values both{in_time_order(forward, is_time_major), in_time_order(backward, is_time_major)};
  return merges ? Values{concat(both, 2)} : both;
}

}  // namespace ingot::tflite
