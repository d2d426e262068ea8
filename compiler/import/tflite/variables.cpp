// Tracks the value of each TFLite variable through a run, and creates graph state where needed.
#include "compiler/import/tflite/variables.h"

#include <algorithm>

#include "compiler/import/tflite/quantized.h"
#include "compiler/program/evaluate.h"

namespace ingot::tflite {
namespace {

Value zeros_of(Graph& graph, const TensorType& type) {
  return with_quantization(broadcast_to(zero_of(graph, type), type.shape), type.quantization);
}

// Evaluates `value`, which must depend only on constants, and returns its bytes. `value` may not be
// a constant node yet, because the graph does not fold a large broadcast or anything computed from
// one.
Bytes bytes_of(Value value) {
  std::map<Value, Value> folded;
  for (Values pending{value}; !pending.empty();) {
    Node node = *pending.back();
    const auto unknown = std::ranges::find_if(
        node.inputs, [&](Value input) { return !input->is_constant() && !folded.contains(input); });
    if (unknown != node.inputs.end()) {
      pending.push_back(*unknown);
      continue;
    }
    for (Value& input : node.inputs) input = input->is_constant() ? input : folded.at(input);
    const Value source = node.is<op::View>() ? node.inputs[0] : &node;
    Tensor tensor = source->inputs.empty() ? source->tensor()
                                           : Tensor{node.element(), node.shape(), *evaluate(node)};
    tensor.shape = node.shape();
    folded[pending.back()] = node.graph->add_constant(std::move(tensor), node.type.quantization);
    pending.pop_back();
  }
  return *folded.at(value)->data;
}

}  // namespace

Variables::Id Variables::of_tensor(const File& file, std::int32_t tensor) {
  const auto [known, is_new] =
      by_tensor_.emplace(std::pair(file.number(), tensor), variables_.size());
  if (is_new) {
    variables_.push_back({file.name(tensor)});
    require(!file.data(tensor), "the variable tensor '{}' has constant data", file.name(tensor));
  }
  return known->second;
}

Variables::Id Variables::of_resource(const ResourceName& name) {
  const auto [known, is_new] = by_name_.emplace(name, variables_.size());
  if (is_new) {
    variables_.push_back({name.first.empty() ? name.second : name.first + "/" + name.second,
                          !assigned_ || assigned_->contains(name), true});
  }
  return known->second;
}

Value Variables::handle_of(Id id) const {
  return scalar(graph_, Type::kInt32, static_cast<double>(id));
}

Variables::Id Variables::of_handle(Value handle) const {
  const std::optional<double> id =
      handle->element() == Type::kInt32 ? uniform_value(handle) : std::nullopt;
  if (!id || *id < 0 || *id >= static_cast<double>(variables_.size()))
    fail("its variable must come from a VAR_HANDLE, by a way that is known at compile time");
  return static_cast<Id>(*id);
}

Value Variables::read(Id id, const TensorType& declared) {
  Variable& variable = variables_[id];
  require(!is_initializing_ || variable.current == nullptr,
          "it reads the variable '{}' for an initial value after the model has used it",
          variable.name);
  if (variable.current != nullptr) return variable.current;
  const Value initial = variable.initial != nullptr ? variable.initial : zeros_of(graph_, declared);
  if (is_initializing_) return initial;
  if (!variable.may_change) return variable.current = initial;
  variable.first = initial->count() != 0 ? graph_.add_state(variable.name, initial->type,
                                                            bytes_of(initial), variable.is_resource)
                                         : initial;
  return variable.current = variable.first;
}

void Variables::assign(Id id, Value value) {
  Variable& variable = variables_[id];
  require(!is_initializing_ || variable.current == nullptr,
          "it initialises the variable '{}' after the model has used it", variable.name);
  require(is_initializing_ || variable.may_change, "the handle of the variable '{}' is overwritten",
          variable.name);
  (is_initializing_ ? variable.initial : variable.current) = value;
}

Values Variables::save() const {
  Values values;
  for (const Variable& variable : variables_) values.push_back(variable.current);
  return values;
}

Values Variables::restore(const Values& saved) {
  Values assigned;
  for (Id id = 0; id < variables_.size(); ++id) {
    Variable& variable = variables_[id];
    const Value old = id < saved.size() && saved[id] != nullptr ? saved[id] : variable.first;
    const bool is_changed = variable.may_change && variable.current != old;
    assigned.push_back(is_changed ? std::exchange(variable.current, old) : nullptr);
  }
  return assigned;
}

void Variables::initialize(const std::function<void()>& work) {
  require(!is_initializing_, "it runs inside another CALL_ONCE");
  is_initializing_ = true;
  try {
    work();
  } catch (const Error&) {
    is_initializing_ = false;
    throw;
  }
  is_initializing_ = false;
}

void Variables::end_run() {
  for (Id id = 0; id < variables_.size(); ++id) {
    Variable& variable = variables_[id];
    // Another entry point may read what this one only assigns.
    if (graph_.shares_state() && variable.may_change && variable.first == nullptr &&
        variable.current != nullptr) {
      const Value last = std::exchange(variable.current, nullptr);
      read(id, last->type);
      variable.current = last;
    }
    const Value first = variable.first;
    const Value last = variable.current;
    if (first == nullptr) continue;
    require(
        last->element() == first->element() && last->shape() == first->shape(),
        "the variable '{}' starts a run as {} {} and ends it as {} {}; state keeps its type and "
        "shape",
        variable.name, to_string(first->element()), to_string(first->shape()),
        to_string(last->element()), to_string(last->shape()));
    if (first->count() != 0)
      graph_.set_next(first, with_quantization(last, first->type.quantization));
  }
}

}  // namespace ingot::tflite
