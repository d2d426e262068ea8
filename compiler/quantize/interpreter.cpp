// Lowers each node to steps with buffers of their own, and follows the repeats itself.
#include "compiler/quantize/interpreter.h"

#include <algorithm>
#include <cmath>

#include "compiler/ir/repeats.h"
#include "compiler/program/repeats.h"
#include "compiler/program/wide_requantization.h"
#include "host/describe.h"

namespace ingot::quant {
namespace {

template <typename T>
std::span<T> elements_in(std::span<std::byte> bytes) {
  return {reinterpret_cast<T*>(bytes.data()), bytes.size() / sizeof(T)};
}

Tensor quantized_for(const TensorType& type, const Tensor& reals) {
  const Scale scale = scale_of(type);
  std::vector<double> steps;
  for (const float x : reals.values<float>())
    steps.push_back(
        bound_in(type.element, std::rint(x / scale.scale) + static_cast<float>(scale.zero_point)));
  return Tensor::from_numbers(type.element, type.shape, steps);
}

}  // namespace

Interpreter::Interpreter(const Graph& graph)
    : graph_(graph), lowering_(find_target("host")), steps_(graph.size()) {
  const Values nodes = graph.live_nodes();
  const Values scopes = find_scopes(graph, nodes);
  std::map<Value, double> turns{{nullptr, 1}};
  for (const Value node : nodes) {
    if (const auto* turn = node->as<op::Turn>())
      turns[node] = static_cast<double>(turn->most) * turns.at(scope_around(node, scopes));
    if (node->is_constant()) continue;
    bodies_[scopes[node->id]].push_back(node);
    lower(node, turns.at(scopes[node->id]));
  }
}

void Interpreter::lower(Value node, double turns) {
  const std::vector<Step>& steps = lowering_.program().steps;
  const std::uint32_t first = narrow(std::ssize(steps));
  if (is_layer(node)) {
    const Layer layer(node);
    if (!filters_.contains(node->inputs[1])) replace_filters(layer, layer.filters(), {});
    work_ += turns * static_cast<double>(layer.depth()) * static_cast<double>(node->count());
  } else if (node->is<op::Final>()) {
    lowering_.set_access(node, lowering_.access(node->inputs[1]));
  } else if (!node->is<op::Turn>() && !node->is<op::Carried>() && !node->is<op::EndOfTurn>()) {
    lowering_.lower(*node);
  }
  steps_[node->id] = {first, narrow(std::ssize(steps))};
  // An element that is no product takes about as long as this many products.
  constexpr double kElementCost = 32;
  work_ += turns * kElementCost * static_cast<double>(node->count());
  for (const Step& step : std::span(steps).subspan(first)) {
    if (is_stand_in(*step.kernel)) {
      fail("--quantize runs the model, but {}; {}", describe_stand_ins({&step.kernel, 1}),
           kHostBuildAdvice);
    }
    work_ += turns * static_cast<double>(step.footprint.work.value());
  }
}

void Interpreter::replace_filters(const Layer& layer, std::span<const float> filters,
                                  std::vector<float> shift) {
  filters_[layer.node->inputs[1]] = {pack_filters(layer, filters), std::move(shift)};
}

std::span<std::byte> Interpreter::bytes(const Access& access) {
  const Buffer& buffer = lowering_.program().buffers[access.buffer];
  if (buffer.constant)
    return std::span(const_cast<Bytes&>(*buffer.constant))
        .subspan(access.offset, access.bytes);  // NOLINT(*-const-cast)
  memory_.resize(lowering_.program().buffers.size());
  memory_[access.buffer].resize(buffer.bytes);
  return std::span(memory_[access.buffer]).subspan(access.offset, access.bytes);
}

std::span<float> Interpreter::floats(Value node) { return elements_in<float>(bytes(node)); }

std::vector<float> Interpreter::reals(Value node) {
  const std::span<std::byte> stored = bytes(node);
  if (node->element() == Type::kFloat32) return {floats(node).begin(), floats(node).end()};
  const Scale scale = scale_of(node->type);
  std::vector<float> numbers(static_cast<std::size_t>(node->count()));
  const auto to_real = [&](std::int32_t q) {
    return scale.scale * static_cast<float>(q - scale.zero_point);
  };
  if (node->element() == Type::kInt8) {
    std::ranges::transform(elements_in<std::int8_t>(stored), numbers.begin(), to_real);
  } else {
    std::ranges::transform(elements_in<std::int16_t>(stored), numbers.begin(), to_real);
  }
  return numbers;
}

void Interpreter::run(const Run& run, const Observer& observer) {
  begin_run(run);
  run_body(nullptr, observer);
}

void Interpreter::begin_run(const Run& run) {
  std::vector<Bytes> states;
  for (const GraphState& state : graph_.states()) {
    states.push_back(run.is_first ? state.initial : to_bytes(bytes(state.next)));
    states.back().resize(state.value->type.bytes());
  }
  for (std::size_t i = 0; i < states.size(); ++i)
    std::ranges::copy(states[i], bytes(graph_.states()[i].value).begin());
  for (std::size_t i = 0; i < run.inputs.size(); ++i) {
    const Value port = graph_.inputs()[i].value;
    const Tensor& given = run.inputs[i];
    std::ranges::copy(
        given.type == port->element() ? given.bytes : quantized_for(port->type, given).bytes,
        bytes(port).begin());
  }
}

void Interpreter::run_body(Value turn, const Observer& observer) {
  for (const Value node : bodies_[turn]) {
    if (node->is<op::EndOfTurn>()) {
      run_repeat(node, observer);
    } else if (is_layer(node)) {
      run_layer(Layer(node));
    } else {
      run_steps(node);
    }
    if (observer) observer(node);
  }
}

void Interpreter::run_repeat(Value end, const Observer& observer) {
  const Value turn = end->inputs[0];
  const std::vector<std::pair<Value, Value>> pairs = pairs_of(end);
  for (const auto& [carried, next] : pairs) {
    if (carried->inputs.size() == 1) continue;
    // One element fills all.
    const std::span<std::byte> start = bytes(carried->inputs[1]), own = bytes(carried);
    for (std::size_t at = 0; at < own.size(); at += start.size())
      std::ranges::copy(start, own.subspan(at).begin());
  }
  const std::int32_t count = elements_in<std::int32_t>(bytes(turn->inputs[0]))[0];
  bool goes_on = bytes(turn->inputs[1])[0] != std::byte{0};
  for (std::int32_t done = 0; done < count && goes_on; ++done) {
    require(done < turn->as<op::Turn>()->most,
            "on an example, the loop '{}' takes more than its {} turns", turn->name, done);
    elements_in<std::int32_t>(bytes(turn))[0] = done;
    run_body(turn, observer);
    goes_on = bytes(end->inputs[1])[0] != std::byte{0};
    std::vector<Bytes> handed;
    handed.reserve(pairs.size());
    for (const auto& [carried, next] : pairs) handed.push_back(to_bytes(bytes(next)));
    for (std::size_t i = 0; i < pairs.size(); ++i)
      std::ranges::copy(handed[i], bytes(pairs[i].first).begin());
  }
}

void Interpreter::run_layer(const Layer& layer) {
  const Filters& filters = filters_.at(layer.node->inputs[1]);
  std::vector<float> bias = layer.bias();
  for (std::size_t i = 0; i < filters.shift.size(); ++i) bias[i] += filters.shift[i];
  const float* x = floats(layer.node->inputs[0]).data();
  compute(layer, x, filters.packed, bias, floats(layer.node).data());
}

void Interpreter::run_steps(Value node) {
  for (std::uint32_t index = steps_[node->id].begin; index < steps_[node->id].end; ++index) {
    const Step& step = lowering_.program().steps[index];
    Call call{.params = step.params.data(), .output = bytes(step.output).data()};
    for (std::size_t i = 0; i < step.inputs.size(); ++i) {
      if (const std::optional<Access>& input = step.inputs[i])
        call.inputs.at(i) = bytes(*input).data();
    }
    // Only the portable kernels round floats alike on every host.
    if (step.precision == Precision::kMoves) call.isa = best_isa();
    if (step.scratch && step.precision == Precision::kMoves) call.scratch = bytes(*step.scratch);
    if (const Status status = step.kernel->run_all(call); !status)
      fail("on an example, '{}' fails: {}", node->name, describe(status));
  }
}

}  // namespace ingot::quant
