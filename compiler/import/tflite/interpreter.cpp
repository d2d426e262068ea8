// Imports the operators of each TFLite subgraph in order. Unsupported operators are collected, so
// that one error reports them all.
#include "compiler/import/tflite/interpreter.h"

#include "compiler/import/tflite/operators.h"
#include "compiler/import/tflite/versions.h"

namespace ingot::tflite {
namespace {

Value as_declared(Value value, const TensorType& type) {
  if (type.element == Type::kUint8) value = as_unsigned(value);
  require(value->element() == type.element, "it is not supported from these inputs to {}",
          to_string(type.element));
  return with_quantization(value, type.quantization);
}

// Returns a name for an operator, since TFLite gives it none. This is the name of its first output
// or, if it has no outputs, of its last input.
std::string name_of(const File& file, const OperatorDefinition& definition) {
  const Indices results = list_of<std::int32_t>(definition.outputs());
  const Indices inputs = list_of<std::int32_t>(definition.inputs());
  if (!results.empty()) return file.name(results[0]);
  return inputs.empty() || inputs.back() < 0 ? "" : file.name(inputs.back());
}

}  // namespace

Values Interpreter::run_model(const Values& inputs, const Indices& outputs) {
  const std::optional<Values> results = run(routine_for(file_.number(), outputs), inputs);
  refusals_.throw_if_any();
  variables_.end_run();
  return results.value_or(Values());
}

std::optional<Values> Interpreter::run_subgraph(std::int32_t number, const Values& inputs) {
  Routine& routine = routine_for(number, file_.subgraph(number).outputs());
  require(!routine.is_running, "subgraph {} calls itself, and recursion is not supported", number);
  require(std::cmp_less(depth_, limits::kDepth), "its subgraphs are nested more than {} deep",
          limits::kDepth);
  operators_called_ += std::ssize(routine.operators) + 1;
  require(std::cmp_less_equal(operators_called_, limits::kUnrolledNodes),
          "it cannot be unrolled: it has not ended after {} operators", limits::kUnrolledNodes);
  return run(routine, inputs);
}

void Interpreter::run_once(std::int32_t number) {
  if (initializers_.insert(number).second) variables_.initialize([&] { run_subgraph(number, {}); });
}

Interpreter::Routine& Interpreter::routine_for(std::int32_t number, const Indices& outputs) {
  if (!routines_.contains(number)) {
    const File file = file_.subgraph(number);
    routines_.emplace(number, Routine{file, outputs, operators_needed_for(file, outputs)});
  }
  return routines_.at(number);
}

std::optional<Values> Interpreter::run(Routine& routine, const Values& inputs) {
  const File& file = routine.file;
  const Indices parameters = file.inputs();
  require(parameters.size() == inputs.size(), "subgraph {} takes {} inputs, not {}", file.number(),
          parameters.size(), inputs.size());
  routine.values.clear();
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    const TensorType type = file.type(parameters[i]);
    require(!file.is_variable(parameters[i]), "the input '{}' is also a variable tensor",
            file.name(parameters[i]));
    require(inputs[i]->element() == type.element, "the input '{}' of subgraph {} is {}, not {}",
            file.name(parameters[i]), file.number(), to_string(type.element),
            to_string(inputs[i]->element()));
    routine.values[parameters[i]] = with_quantization(inputs[i], type.quantization);
  }

  const std::int64_t refused_before = refused_;
  routine.is_running = true;
  ++depth_;
  for (const OperatorDefinition* definition : routine.operators) {
    const Indices results = list_of<std::int32_t>(definition->outputs());
    const std::string name = name_of(file, *definition);
    Values values(results.size());
    graph_.set_name(name);
    if (!refusals_.attempt(file.operator_name(*definition), name,
                           [&] { values = import_operator(routine, *definition); }))
      ++refused_;
    for (std::size_t i = 0; i < results.size(); ++i)
      routine.values[results[i]] =
          values[i] != nullptr ? values[i] : stand_in_for(file, results[i]);
  }
  --depth_;
  routine.is_running = false;
  if (refused_ != refused_before) return std::nullopt;

  Values outputs;
  for (const std::int32_t tensor : routine.outputs) outputs.push_back(value_of(routine, tensor));
  return outputs;
}

Values Interpreter::import_operator(Routine& routine, const OperatorDefinition& definition) {
  const File& file = routine.file;
  const Indices results = list_of<std::int32_t>(definition.outputs());
  const auto entry = all_operators().find(file.operator_name(definition));
  require(entry != all_operators().end(),
          "the operator is not supported; if it is post-processing, cut the graph before it with "
          "--output");
  check_version(entry->first, file.version(definition));
  require(!results.empty() || entry->second.may_lack_outputs, "it has no outputs");
  Values inputs;
  for (const std::int32_t tensor : list_of<std::int32_t>(definition.inputs())) {
    inputs.push_back(tensor < 0 ? nullptr : value_of(routine, tensor));
    if (tensor >= 0 && inputs.back() == nullptr) return Values(results.size());
  }
  const Call call(*this, file, definition, std::move(inputs));
  Values values = entry->second.import(call).values;
  require(values.size() == results.size(), "it declares {} outputs, and computes {}",
          results.size(), values.size());
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (values[i] == nullptr) continue;
    values[i] = as_declared(values[i], call.declared_outputs()[i]);
    if (depth_ == 1) graph_.set_source(values[i], {file.name(results[i]), values[i]->shape()});
    if (file.is_variable(results[i]))
      variables_.assign(variables_.of_tensor(file, results[i]), values[i]);
  }
  return values;
}

Value Interpreter::value_of(Routine& routine, std::int32_t tensor) {
  const File& file = routine.file;
  if (file.is_variable(tensor))
    return variables_.read(variables_.of_tensor(file, tensor), file.type(tensor));
  for (const auto* known : {&routine.values, &routine.constants}) {
    if (const auto found = known->find(tensor); found != known->end()) return found->second;
  }
  std::optional<Tensor> data = file.data(tensor);
  if (!data) fail("the model defines no tensor '{}' before its use", file.name(tensor));
  const Value constant = graph_.add_constant(*std::move(data), file.type(tensor).quantization);
  return routine.constants[tensor] = constant;
}

// Returns a placeholder input for the output `tensor` of a refused operator, so that later
// operators can still be checked. Only float32 and quantised tensors that are not scalars get one,
// and the rest give null. Later operators might have needed a plain integer tensor to be a
// constant.
Value Interpreter::stand_in_for(const File& file, std::int32_t tensor) {
  Value value = nullptr;
  Refusals().attempt("", "", [&] {
    const TensorType type = file.type(tensor);
    if (!type.shape.empty() && (type.element == Type::kFloat32 || type.quantization))
      value = graph_.add_input(file.name(tensor), type);
  });
  return value;
}

}  // namespace ingot::tflite
