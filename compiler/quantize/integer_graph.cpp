// Translates the nodes in order, each as its role says, and converts between types where they meet.
#include "compiler/quantize/integer_graph.h"

#include <algorithm>

#include "compiler/ops/ops.h"
#include "compiler/quantize/integer_steps.h"

namespace ingot::quant {
namespace {

class Translator {
 public:
  Translator(const Graph& from, const Roles& roles, const Numbers& numbers, Graph& to)
      : from_(from),
        roles_(roles),
        numbers_(numbers),
        to_(to),
        stored_(from.size()),
        floats_(from.size()) {}

  Values translate() {
    to_.take_settings(from_);
    for (const Value node : roles_.nodes) {
      if (node->is_constant() || roles_[node].role == Role::kInCurve) continue;
      to_.set_name(node->name);
      const Value made = make(node);
      if (made->element() == Type::kFloat32) floats_[node->id] = made;
      stored_[node->id] = roles_[node].group ? convert(made, format_of(node)) : made;
      const Source* source = from_.source_of(node);
      // What is clipped on purpose is no longer the model's tensor.
      const bool is_clipped =
          roles_[node].is_before_clamp ||
          (roles_[node].group && roles_.groups[roles_[node].group.value_or(0)].lens != nullptr);
      if (source != nullptr && !stored_[node->id]->is_constant() && !is_clipped)
        to_.set_source(stored_[node->id], *source);
    }
    for (GraphPort port : from_.inputs()) {
      port.value = floats_[port.value->id] != nullptr && floats_[port.value->id]->is<op::Input>()
                       ? floats_[port.value->id]
                       : stored_[port.value->id];
      to_.inputs().push_back(std::move(port));
    }
    for (GraphPort port : from_.outputs()) {
      to_.set_name(port.name);
      const bool is_integer = !numbers_.keeps_float_ends && roles_[port.value].group &&
                              floats_[port.value->id] == nullptr;
      port.value = is_integer ? stored_[port.value->id] : as_before(port.value);
      to_.outputs().push_back(std::move(port));
    }
    for (const GraphState& state : from_.states()) add_state(state);
    for (const Value check : from_.control().checks)
      to_.control().checks.push_back(stored_[check->id]);
    return std::move(stored_);
  }

 private:
  const Format& format_of(Value node) const {
    return numbers_.formats[roles_[node].group.value_or(0)];
  }

  // Returns the value with its old type.
  Value as_before(Value old) {
    Value& stored = stored_[old->id];
    if (stored == nullptr) stored = to_.add_constant(old->tensor(), old->type.quantization);
    if (!roles_[old].group) return stored;
    return floats_[old->id] != nullptr ? floats_[old->id] : dequantize(stored);
  }

  // Returns `old` in the format of `partner`, with which it is mixed element by element.
  Value like(Value partner, Value old) {
    if (!roles_[partner].group) return as_before(old);
    return convert(old->is_constant() ? as_before(old) : stored_[old->id], format_of(partner));
  }

  Value make(Value node) {
    const Casting& own = roles_[node];
    switch (own.role) {
      case Role::kPick: return make_pick(node);
      case Role::kClamp: return reshape(stored_[node->inputs[0]->id], node->shape());
      case Role::kCurve:
        return reshape(add_curve(stored_[own.source->id], format_of(node),
                                 [&](const std::vector<float>& points) {
                                   return sample_curve(node, own.source, points);
                                 }),
                       node->shape());
      case Role::kArithmetic:
        if (const Value made = make_arithmetic(node)) return made;
        return clamp(make_unchanged(node), own.bounds);
      default: return make_unchanged(node);
    }
  }

  Value make_unchanged(Value node) {
    if (node->is<op::Input>()) {
      const bool is_port = std::ranges::count(from_.inputs(), node, &GraphPort::value) != 0;
      const bool is_integer = roles_[node].group && !(is_port && numbers_.keeps_float_ends);
      return to_.add_stand_in(is_integer ? format_of(node).for_shape(node->shape()) : node->type);
    }
    const auto* search = node->as<op::Reduce>();
    if (search != nullptr && node->element() == Type::kInt64 && roles_[node->inputs[0]].group &&
        search->end == search->first + 1) {
      return find_extreme(search->function, stored_[node->inputs[0]->id],
                          static_cast<std::int64_t>(search->first), true, search->last_of_ties);
    }
    Values inputs;
    const auto* end = node->as<op::EndOfTurn>();
    for (const Value input : node->inputs) {
      const std::size_t place = inputs.size() - op::EndOfTurn::kFirstPair;
      const bool is_carried = end != nullptr && place < 2 * end->pairs;
      inputs.push_back(is_carried ? like(node->inputs[inputs.size() - place % 2], input)
                                  : as_before(input));
    }
    return to_.add(node->op, inputs, node->type);
  }

  Value make_pick(Value node) {
    const Values picked = picked_by(node);
    Values inputs;
    for (const Value input : node->inputs)
      inputs.push_back(std::ranges::count(picked, input) != 0 ? like(node, input)
                                                              : as_before(input));
    const TensorType type = format_of(node).for_shape(node->shape());
    if (node->is(fn::kMax) || node->is(fn::kMin))
      return with_quantization(elementwise(*node->op->elementwise_function(), inputs),
                               type.quantization);
    return to_.add(node->op, inputs, type);
  }

  // The step is int16 if its result or any operand is. Returns null if it has no integer form.
  Value make_arithmetic(Value node) {
    const Format& format = format_of(node);
    const Values reals = is_layer(node) ? Values{node->inputs[0]} : node->inputs;
    const auto is_wide = [&](Value x) {
      return !x->is_constant() && format_of(x).type == Type::kInt16;
    };
    const bool needs_int16 = is_wide(node) || std::ranges::any_of(reals, is_wide);
    Values operands;
    for (const Value real : reals) {
      if (real->is_constant()) {
        const std::vector<float> values = real->tensor().to_vector<float>();
        Histogram histogram;
        histogram.add(values);
        operands.push_back(convert(
            as_before(real), histogram.whole_range(needs_int16 ? Type::kInt16 : Type::kInt8)));
      } else {
        operands.push_back(
            convert(stored_[real->id], needs_int16 ? format_of(real).widened() : format_of(real)));
      }
    }
    const IntegerResult result =
        result_in(needs_int16 ? format.widened() : format, roles_[node].bounds);
    if (!is_layer(node)) return add_arithmetic(*node, operands, result);
    const Layer layer(node);
    const RoundedWeights& rounded = *numbers_.weights.at(node->inputs[1]);
    Value& codes = codes_[node->inputs[1]];
    if (codes == nullptr) codes = to_.add_constant(layer.as_weights(rounded.codes));
    return add_layer(layer, operands[0], codes, rounded, result);
  }

  void add_state(const GraphState& old) {
    GraphState state{old.name, stored_[old.value->id], like(old.value, old.next), old.initial,
                     old.key};
    if (roles_[old.value].group) {
      state.initial.resize(old.value->type.bytes());
      state.initial =
          *convert(to_.add_constant({Type::kFloat32, old.value->shape(), state.initial}),
                   format_of(old.value))
               ->data;
      if (std::ranges::count(state.initial, std::byte{0}) == std::ssize(state.initial))
        state.initial.clear();
    }
    to_.states().push_back(std::move(state));
  }

  const Graph& from_;
  const Roles& roles_;
  const Numbers& numbers_;
  Graph& to_;
  // By an old node's id: the new node as it is stored, and its floats if it is computed as those.
  Values stored_;
  Values floats_;
  std::map<Value, Value> codes_;
};

}  // namespace

Values build_integer_graph(const Graph& from, const Roles& roles, const Numbers& numbers,
                           Graph& to) {
  return Translator(from, roles, numbers, to).translate();
}

}  // namespace ingot::quant
