// Imports ONNX's LSTM, GRU and RNN operators.
#include <algorithm>

#include "compiler/import/activations.h"
#include "compiler/import/onnx/operators.h"
#include "compiler/ops/ops.h"

namespace ingot::onnx {
namespace {

struct NamedActivation {
  std::string_view name;
  Value (*apply)(Value x, float alpha, float beta);
  // The default values of alpha and beta. Each is absent if the activation has no such parameter.
  std::optional<float> alpha = {};
  std::optional<float> beta = {};
};

constexpr NamedActivation kActivations[] = {
    {"Affine",
     [](Value x, float a, float b) { return add(multiply(x, scalar(x, a)), scalar(x, b)); }, 1, 0},
    {"Elu", [](Value x, float a, float) { return elu(x, a); }, 1},
    {"HardSigmoid", [](Value x, float a, float b) { return hard_sigmoid(x, a, b); }, 0.2F, 0.5F},
    {"LeakyRelu",
     [](Value x, float a, float) { return elementwise(fn::kPrelu, {x, scalar(x, a)}); }, 0.01F},
    {"Relu", [](Value x, float, float) { return relu(x); }},
    {"ScaledTanh",
     [](Value x, float a, float b) {
       return multiply(elementwise(fn::kTanh, {multiply(x, scalar(x, b))}), scalar(x, a));
     },
     1, 1},
    {"Sigmoid", [](Value x, float, float) { return elementwise(fn::kSigmoid, {x}); }},
    {"Softplus", [](Value x, float, float) { return softplus(x); }},
    {"Softsign", [](Value x, float, float) { return softsign(x); }},
    {"Tanh", [](Value x, float, float) { return elementwise(fn::kTanh, {x}); }},
    {"ThresholdedRelu", [](Value x, float a, float) { return thresholded_relu(x, a); }, 1},
};

// Hands out a layer's activation functions in the order that its `activations` attribute lists
// them, one direction after the other. A function that has an alpha or a beta consumes the next
// value of `activation_alpha` or `activation_beta`.
class Activations {
 public:
  explicit Activations(Call& call)
      : names_(call.find<std::vector<std::string>>("activations").value_or(Names())),
        alphas_{call.find<std::vector<float>>("activation_alpha").value_or(std::vector<float>())},
        betas_{call.find<std::vector<float>>("activation_beta").value_or(std::vector<float>())} {
    const float clip = call.real("clip", clip_.max);
    require(clip > 0, "its clip {} is not positive; leave it out for no clipping", clip);
    clip_ = {-clip, clip};
  }

  Activate next(std::string_view usual, bool is_clipped = true) {
    require(names_.empty() || taken_ < names_.size(), "it lists too few activations");
    const std::string_view name = names_.empty() ? usual : names_[taken_++];
    const Activation clip = is_clipped ? clip_ : Activation{};
    if (name == usual && clip == Activation{}) return {};
    const auto* found = std::ranges::find(kActivations, name, &NamedActivation::name);
    require(found != std::end(kActivations), "the activation '{}' is not supported", name);
    return [found, clip, alpha = alphas_.next(found->alpha), beta = betas_.next(found->beta)](
               Value x) { return found->apply(clamp(x, clip), alpha, beta); };
  }

 private:
  using Names = std::vector<std::string>;
  struct Parameters {
    std::vector<float> given;
    std::size_t taken = 0;

    float next(std::optional<float> usual) {
      return usual && taken < given.size() ? given[taken++] : usual.value_or(0);
    }
  };

  Names names_;
  Parameters alphas_;
  Parameters betas_;
  Activation clip_;
  std::size_t taken_ = 0;
};

// Selects the slices of the call's weights, biases and states that belong to one direction of a
// recurrent layer.
struct Direction {
  Call& call;
  std::int64_t index;
  std::int64_t width;
  Activations& activations;

  Value part(Value all, const Shape& shape) const {
    require(all->rank() != 0 && Shape(all->shape().begin() + 1, all->shape().end()) == shape,
            "its input of shape {} should be {} for each direction", to_string(all->shape()),
            to_string(shape));
    return reshape(slice(all, 0, index, 1), shape);
  }
  // Returns this direction's slice of input `number`, or null if that input is omitted.
  Value input(std::size_t number, const Shape& shape) const {
    return call.optional(number) != nullptr ? part(call[number], shape) : nullptr;
  }
  Value recurrent_weights(std::int64_t gates) const { return input(2, {gates * width, width}); }
  // Returns the input bias if `half` is 0 or the recurrent bias if `half` is 1. Returns null if the
  // layer has no bias.
  Value bias(std::int64_t gates, std::int64_t half) const {
    const Value both = input(3, {2 * gates * width});
    return both != nullptr ? slice(both, 0, half * gates * width, gates * width) : nullptr;
  }
  Value summed_bias(std::int64_t gates) const {
    return call.optional(3) != nullptr ? add(bias(gates, 0), bias(gates, 1)) : nullptr;
  }
};

struct Cell {
  // The bias to add to the product of the input and the input weights.
  Value bias;
  // Computes the next states from one time step's input projection and the current states. The
  // hidden state is first in both lists.
  std::function<Values(Value, const Values&)> step;
};

Cell lstm_cell(const Direction& d) {
  LstmCell cell{.recurrent_weights = d.recurrent_weights(4)};
  if (const Value peepholes = d.input(7, {3 * d.width}))
    std::ranges::copy(split(peepholes, 0, Shape(3, d.width)), cell.peepholes.begin());
  cell.activations.fill(d.activations.next("Sigmoid"));
  cell.activations[LstmCell::kCandidate] = d.activations.next("Tanh");
  cell.squash = d.activations.next("Tanh", false);
  if (d.call.flag("input_forget")) cell.coupling = LstmCell::Coupling::kForgetFromInput;
  return {d.summed_bias(4), [cell](Value x, const Values& states) {
            const LstmState next = lstm_step(cell, x, {states[0], states[1]});
            return Values{next.hidden, next.cell};
          }};
}

Cell gru_cell(const Direction& d) {
  const GruCell cell{d.recurrent_weights(3), d.bias(3, 1), d.call.flag("linear_before_reset"),
                     d.activations.next("Sigmoid"), d.activations.next("Tanh")};
  return {d.bias(3, 0),
          [cell](Value x, const Values& states) { return Values{gru_step(cell, x, states[0])}; }};
}

Cell rnn_cell(const Direction& d) {
  return {d.summed_bias(1), [weights = d.recurrent_weights(1),
                             activate = d.activations.next("Tanh")](Value x, const Values& states) {
            return Values{rnn_step(weights, activate, x, states[0])};
          }};
}

// Runs `cell` over the time steps of `x`. Returns the stacked hidden states of all steps, followed
// by the final states. `lengths` gives each sequence's length, or is null if all are full length.
// Beyond its length, a sequence keeps its states and outputs zeros. An empty sequence ends with
// states of zero, as in ONNX Runtime.
Values run_cell(const Cell& cell, Value x, Value weights, Values states, Value lengths,
                bool is_reversed) {
  const Value has_steps =
      lengths != nullptr ? elementwise(fn::kLess, {scalar(lengths, 0), lengths}) : nullptr;
  for (Value& state : states) {
    if (has_steps != nullptr && uniform_value(has_steps) != 1 && uniform_value(state) != 0)
      state = select(has_steps, state, scalar(state, 0));
  }
  if (lengths != nullptr && uniform_value(lengths) == static_cast<double>(x->shape()[0]) &&
      !is_bounded(x))
    lengths = nullptr;
  const auto project = [&](const Values& part) {
    return matmul(part[0], weights, cell.bias, {.b_is_transposed = true});
  };
  const auto step = [&](Value projected, Value time, Values& now) {
    Values next = cell.step(projected, now);
    Value output = next[0];
    const Value is_on =
        lengths != nullptr ? elementwise(fn::kLess, {time, plain(lengths)}) : nullptr;
    if (is_on != nullptr && uniform_value(is_on) != 1) {
      output = select(is_on, output, scalar(output, 0));
      for (std::size_t i = 0; i < next.size(); ++i) next[i] = select(is_on, next[i], now[i]);
    }
    now = std::move(next);
    return output;
  };
  const Value history = recur_over({{x}, project, step, is_reversed}, states);
  states.insert(states.begin(), history);
  return states;
}

template <Cell (*kMakeCell)(const Direction&), std::int64_t kGates, std::size_t kStates>
Outputs layer(Call& call) {
  call.ignore("output_sequence");  // This attribute only makes the first output optional.
  const bool is_batch_first = call.flag("layout");
  const auto swapped = [&](Value x) {
    return is_batch_first ? transpose(x, AxisList{1, 0, 2}) : x;
  };
  const std::string way = call.text("direction", "forward");
  require(way == "forward" || way == "reverse" || way == "bidirectional",
          "the direction '{}' is not supported", way);
  const std::int64_t directions = way == "bidirectional" ? 2 : 1;
  require(call[0]->rank() == 3 && call[0]->count() != 0 && call[1]->rank() == 3 &&
              call[2]->rank() == 3 && call[2]->shape()[0] == directions,
          "its input {} and its weights {} and {} do not fit a {} layer",
          to_string(call[0]->shape()), to_string(call[1]->shape()), to_string(call[2]->shape()),
          way);
  const Value x = swapped(call[0]);
  const std::int64_t batch = x->shape()[1];
  const std::int64_t width = call[2]->shape()[2];
  require(call.integer("hidden_size", width) == width,
          "its hidden_size is not that of its weights");
  const Value lengths = call.optional(4) != nullptr
                            ? checked_up_to(reshape(call[4], {batch, 1}), x->shape()[0])
                            : nullptr;

  Activations activations(call);
  std::array<Values, 1 + kStates> results;
  for (std::int64_t index = 0; index < directions; ++index) {
    const Direction direction{call, index, width, activations};
    const Cell cell = kMakeCell(direction);
    Values states;
    for (std::size_t number = 5; number < 5 + kStates; ++number) {
      const Value all = call.optional(number) != nullptr
                            ? swapped(call[number])
                            : broadcast_to(scalar(x, 0), {directions, batch, width});
      states.push_back(direction.part(all, {batch, width}));
    }
    const Values ends = run_cell(cell, x, direction.input(1, {kGates * width, x->shape()[2]}),
                                 states, lengths, way == "reverse" || index == 1);
    for (std::size_t i = 0; i < ends.size(); ++i) results.at(i).push_back(ends[i]);
  }
  const Value history = stack(results[0], 1);
  Values outputs{is_batch_first ? transpose(history, AxisList{2, 0, 1, 3}) : history};
  for (std::size_t i = 1; i <= kStates; ++i) outputs.push_back(swapped(stack(results.at(i), 0)));
  return outputs;
}

constexpr Operator kRecurrentOperators[] = {
    {"GRU", layer<gru_cell, 3, 1>, "float32"},
    {"LSTM", layer<lstm_cell, 4, 2>, "float32"},
    {"RNN", layer<rnn_cell, 1, 1>, "float32"},
};

}  // namespace

std::span<const Operator> recurrent_operators() { return kRecurrentOperators; }

}  // namespace ingot::onnx
