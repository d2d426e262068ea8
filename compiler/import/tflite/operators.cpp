// Implements `Call`, and merges the tables of TFLite operators into one map.
#include "compiler/import/tflite/operators.h"

#include "compiler/import/tflite/interpreter.h"
#include "compiler/ops/shape_arithmetic.h"

namespace ingot::tflite {

Call::Call(Interpreter& interpreter, const File& file, const OperatorDefinition& definition,
           Values inputs)
    : interpreter_(interpreter), file_(file), definition_(definition), inputs_(std::move(inputs)) {
  for (const std::int32_t result : list_of<std::int32_t>(definition.outputs()))
    declared_outputs_.push_back(file.type(result));
  if (!declared_outputs_.empty()) output_ = declared_outputs_[0];
  if (output_.quantization) output_ = as_signed(output_);
}

Values Call::inputs() const {
  Values all{(*this)[0]};
  for (std::size_t i = 1; i < inputs_.size(); ++i) all.push_back((*this)[i]);
  return all;
}

Values Call::declared_inputs(std::size_t first) const {
  Values all;
  for (std::size_t i = first; i < inputs_.size(); ++i) all.push_back(declared(i));
  return all;
}

Shape Call::integers(std::size_t index) const {
  const Value input = (*this)[index];
  if (!input->is_constant())
    fail("its input '{}' must be known at compile time; {}", file_.name(tensor(index)),
         advise_pinning(input));
  return input->tensor().integers();
}

Sizes Call::sizes(std::size_t index, bool may_be_data) const {
  if (std::optional<Sizes> known = find_sizes((*this)[index])) return *std::move(known);
  if (!may_be_data || !graph().control().policy.is_allowed) integers(index);
  return sizes_from((*this)[index]);
}

std::int32_t Call::tensor(std::size_t index) const {
  return definition_.inputs()->Get(static_cast<flatbuffers::uoffset_t>(index));
}

bool Call::is_variable(std::size_t index) const {
  return has(index) && file_.is_variable(tensor(index));
}

void Call::update(std::size_t index, Value next) const {
  require(is_variable(index), "its input {} holds its state, but is no variable tensor", index);
  const TensorType& type = declared(index)->type;
  Variables& variables = interpreter_.variables();
  variables.assign(variables.of_tensor(file_, tensor(index)),
                   with_quantization(reshape(next, type.shape), type.quantization));
}

Call Call::with_complex_inputs(const std::function<Value(Value)>& change) const {
  Call changed = *this;
  for (std::size_t i = 0; i < inputs_.size(); ++i) {
    if (is_complex(i)) changed.inputs_[i] = change(inputs_[i]);
  }
  const Indices results = list_of<std::int32_t>(definition_.outputs());
  for (std::size_t i = 0; i < results.size(); ++i) {
    if (file_.is_complex(results[i])) changed.declared_outputs_[i].shape.pop_back();
  }
  changed.output_.shape = changed.declared_outputs_.at(0).shape;
  return changed;
}

Graph& Call::graph() const { return interpreter_.graph(); }

Scale Call::intermediate(std::size_t index) const {
  const Indices tensors = list_of<std::int32_t>(definition_.intermediates());
  require(tensors.size() == 5,
          "it has {} intermediate tensors; only the integer form with 5, whose gates are int16, is "
          "supported",
          tensors.size());
  return scale_of(file_.type(tensors[index]));
}

const std::map<std::string_view, Operator>& all_operators() {
  static const auto kByName = [] {
    std::map<std::string_view, Operator> by_name;
    for (const auto table :
         {elementwise_operators(), shape_operators(), algebra_operators(), activation_operators(),
          image_operators(), index_operators(), recurrent_operators(), lstm_operators(),
          control_operators(), volume_operators(), segment_operators(), stablehlo_operators(),
          mediapipe_operators(), detection_operators(), fourier_operators(), signal_operators()}) {
      for (const Operator& entry : table) by_name.emplace(entry.name, entry);
    }
    return by_name;
  }();
  return kByName;
}

}  // namespace ingot::tflite
