// Imports the operators of each TFLite subgraph in order. Unsupported operators are collected, so
// that one error reports them all.
#include "compiler/import/tflite/interpreter.h"

#include <algorithm>
#include "compiler/import/lengths.h"
#include "compiler/import/tflite/complex.h"
#include "compiler/import/tflite/custom.h"
#include "compiler/import/tflite/operators.h"
#include "compiler/import/tflite/unsupported.h"
#include "compiler/import/tflite/versions.h"
#include "compiler/import/word_list.h"

namespace ingot::tflite {
namespace {

Value as_declared(Value value, const TensorType& type) {
  if (type.element == Type::kUint8 || (type.element == Type::kUint16 && type.quantization))
    value = as_unsigned(value);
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

bool is_layer(Builtin code) {
  return lists_word(
      "BATCH_MATMUL BIDIRECTIONAL_SEQUENCE_LSTM CONV_2D CONV_3D CONV_3D_TRANSPOSE "
      "DEPTHWISE_CONV_2D FULLY_CONNECTED LSTM RNN SVDF TRANSPOSE_CONV "
      "UNIDIRECTIONAL_SEQUENCE_LSTM",
      EnumNameBuiltin(code));
}

// Returns whether the import function of the operator `name` is right for inputs with any bounded
// axes. It is if it takes their extents as sizes, or uses them only to build nodes whose rules
// apply.
bool knows_lengths(std::string_view name) {
  return std::ranges::count(elementwise_operators(), name, &Operator::name) != 0 ||
         std::ranges::count(activation_operators(), name, &Operator::name) != 0 ||
         lists_word(
             "ARG_MAX ARG_MIN AVERAGE_POOL_2D BATCH_MATMUL BIDIRECTIONAL_SEQUENCE_LSTM "
             "BIDIRECTIONAL_SEQUENCE_RNN BROADCAST_TO CONCATENATION CONV_2D CUMSUM "
             "DEPTHWISE_CONV_2D EMBEDDING_LOOKUP EXPAND_DIMS FULLY_CONNECTED GATHER GATHER_ND IF "
             "L2_NORMALIZATION LOG_SOFTMAX MAX_POOL_2D MEAN NON_MAX_SUPPRESSION_V4 "
             "NON_MAX_SUPPRESSION_V5 ONE_HOT PACK PAD PADV2 RANK REDUCE_ALL REDUCE_ANY REDUCE_MAX "
             "REDUCE_MIN REDUCE_PROD RESHAPE REVERSE_V2 SHAPE SLICE SOFTMAX SPLIT SPLIT_V SQUEEZE "
             "STABLEHLO_COMPOSITE STRIDED_SLICE SUM TILE TOPK_V2 TRANSPOSE "
             "UNIDIRECTIONAL_SEQUENCE_LSTM UNIDIRECTIONAL_SEQUENCE_RNN UNPACK WHERE WHILE "
             "ZEROS_LIKE",
             name);
}

}  // namespace

Values Interpreter::run_model(const Indices& outputs) {
  // If the inputs have problems, the operators are still checked, so that one error has both.
  Values inputs(file_.inputs().size());
  try {
    inputs = declare_inputs(file_.declared_inputs(), options_, graph_);
  } catch (const Error& error) {
    input_problems_ = error.what();
  }
  for (const std::int32_t tensor : file_.inputs()) log_.inputs.push_back(file_.name(tensor));
  for (const std::int32_t tensor : outputs) log_.outputs.push_back(file_.name(tensor));
  const std::optional<Values> results = run(routine_for(file_.number(), outputs), inputs);
  throw_if_refused(input_problems_, refusals_, log_);
  variables_.end_run();
  is_copy_ = true;
  const auto run_copy = [&](const Values& own) {
    const std::optional<Values> copy = run(routine_for(file_.number(), outputs), own);
    if (!copy) fail("it holds operators that are not supported");
    return *copy;
  };
  const auto try_copy = [&](const std::function<void()>& work) { return attempt(work); };
  return variables_.save().empty() && graph_.states().empty()
             ? follow_lengths(inputs, results.value_or(Values()), run_copy, try_copy)
             : results.value_or(Values());
}

bool Interpreter::attempt(const std::function<void()>& work) {
  Refusals refusals = refusals_;
  const std::int64_t refused = refused_;
  const Values variables = variables_.save();
  if (succeeds(work)) return true;
  refusals_ = std::move(refusals);
  refused_ = refused;
  variables_.restore(variables);
  return false;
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
    routine.values[parameters[i]] = nullptr;
    if (inputs[i] == nullptr) continue;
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
    const std::int64_t refused_so_far = refused_;
    graph_.set_name(name);
    if (!refusals_.attempt(file.operator_name(*definition), name,
                           [&] { values = import_operator(routine, *definition); }))
      ++refused_;
    for (std::size_t i = 0; i < results.size(); ++i) {
      // A result that --input has made an input keeps the input's value.
      if (std::ranges::count(parameters, results[i]) == 0)
        routine.values[results[i]] =
            values[i] != nullptr ? values[i] : stand_in_for(file, results[i]);
    }
    using enum ImportLog::Outcome;
    if (is_at_top())
      record(routine, *definition,
             refused_ != refused_so_far                 ? kRefused
             : std::ranges::count(values, nullptr) != 0 ? kUnchecked
                                                        : kImported);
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
  const std::string name = file.operator_name(definition);
  // The user's description of a custom operator takes the place of Ingot's own.
  const custom::Overloads overloads = custom::overloads_of(
      described_, &custom::Description::tflite,
      name.starts_with(kCustomPrefix) ? name.substr(kCustomPrefix.size()) : "");
  const auto entry = all_operators().find(name);
  if (overloads.empty()) {
    if (entry == all_operators().end()) fail("{}", why_unsupported(name));
    check_version(entry->first, file.version(definition));
    require(!results.empty() || entry->second.may_lack_outputs, "it has no outputs");
  }
  Values inputs;
  for (const std::int32_t tensor : list_of<std::int32_t>(definition.inputs())) {
    inputs.push_back(tensor < 0 ? nullptr : value_of(routine, tensor));
    if (tensor >= 0 && inputs.back() == nullptr) return Values(results.size());
  }
  const Call call(*this, file, definition, inputs);
  Values values = !overloads.empty()
                      ? import_custom(overloads, call)
                      : import_with_lengths(
                            inputs, !graph_.control().has_lengths || knows_lengths(entry->first),
                            [&] { return import_with_complex(entry->second, call); });
  require(values.size() == results.size(), "it declares {} outputs, and computes {}",
          results.size(), values.size());
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (values[i] == nullptr) continue;
    values[i] = as_declared(values[i], call.declared_outputs()[i]);
    if (file.is_variable(results[i]))
      variables_.assign(variables_.of_tensor(file, results[i]), values[i]);
  }
  return values;
}

void Interpreter::record(const Routine& routine, const OperatorDefinition& definition,
                         ImportLog::Outcome outcome) {
  const File& file = routine.file;
  ImportLog::Entry& entry = log_.nodes.emplace_back(
      ImportLog::Entry{.outcome = outcome, .is_layer = is_layer(file.builtin(definition))});
  const auto varies = [&](std::int32_t tensor) {
    const auto known = routine.values.find(tensor);
    return known != routine.values.end() &&
           (known->second == nullptr || !known->second->is_constant());
  };
  for (const std::int32_t tensor : list_of<std::int32_t>(definition.inputs())) {
    if (varies(tensor)) entry.inputs.push_back(file.name(tensor));
  }
  for (const std::int32_t tensor : list_of<std::int32_t>(definition.outputs())) {
    if (varies(tensor)) entry.outputs.push_back(file.name(tensor));
    const Value value = routine.values.at(tensor);
    if (outcome != ImportLog::Outcome::kImported || value == nullptr) continue;
    graph_.set_source(plain(value), {file.name(tensor), value->shape()});
    if (options_.on_tensor) options_.on_tensor(file.name(tensor), value->type);
  }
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
  if (file.is_external(tensor)) graph_.allowance().grant_for(data->bytes.size());
  const Value constant = graph_.add_constant(*std::move(data), file.type(tensor).quantization);
  StoredWeights& stored = graph_.stored_weights();
  constexpr std::size_t kScaleBytes = sizeof(float) + sizeof(std::int64_t);  // With its zero point.
  const std::optional<Quantization>& quantization = constant->type.quantization;
  stored.file_bytes +=
      file.stored_bytes(tensor) + (quantization ? kScaleBytes * quantization->scales.size() : 0);
  stored.has_int4 = stored.has_int4 || file.is_int4(tensor);
  return routine.constants[tensor] = constant;
}

// Returns a stand-in for the output `tensor` of a refused operator, so that later
// operators can still be checked. Only float and quantised tensors that are not scalars get one,
// and the rest give null. Later operators might have needed a plain integer tensor to be a
// constant.
Value Interpreter::stand_in_for(const File& file, std::int32_t tensor) {
  Value value = nullptr;
  if (!input_problems_.empty()) return nullptr;  // The declared shapes may not be the true ones.
  succeeds([&] {
    const TensorType type = file.type(tensor);
    if (!type.shape.empty() && (is_float(type.element) || type.quantization))
      value = graph_.add_stand_in(type);
  });
  return value;
}

}  // namespace ingot::tflite
