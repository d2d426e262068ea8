// Imports the TFLite operators that call subgraphs, such as IF and WHILE, or use resource
// variables.
#include <algorithm>

#include "compiler/import/tflite/interpreter.h"
#include "compiler/import/tflite/operators.h"
#include "compiler/import/tflite/parts.h"
#include "compiler/import/unroll.h"

namespace ingot::tflite {
namespace {

// Returns the value of the single bool in `condition`, or nothing if it is not known at compile
// time.
std::optional<bool> truth_of(const Values& condition) {
  require(
      condition.size() == 1 && condition[0]->element() == Type::kBool && condition[0]->count() == 1,
      "its condition must be one bool");
  const std::optional<double> value = uniform_value(condition[0]);
  return value ? std::optional(*value != 0) : std::nullopt;
}

Outputs branch(const Call& call) {
  const auto options = call.options<IfOptions>();
  const std::optional<bool> is_true = truth_of({call[0]});
  if (!is_true)
    fail("its condition '{}' depends on the data; {}", call[0]->name, advise_pinning(call[0]));
  return call.interpreter()
      .run_subgraph(*is_true ? options.then_subgraph : options.else_subgraph,
                    call.declared_inputs(1))
      .value_or(Values(call.output_count()));
}

Outputs loop(const Call& call) {
  const auto options = call.options<WhileOptions>();
  Interpreter& interpreter = call.interpreter();
  std::optional<Values> carried = call.declared_inputs(0);
  for (std::int64_t trips = 0; carried; ++trips) {
    const std::optional<Values> condition =
        interpreter.run_subgraph(options.condition_subgraph, *carried);
    if (!condition) break;
    const std::optional<bool> goes_on = truth_of(*condition);
    if (!goes_on) {
      fail("it cannot be unrolled, because its trip count depends on the data; {}",
           advise_pinning(condition->front()));
    }
    if (!*goes_on) {
      std::ranges::transform(*carried, carried->begin(), join_parts);
      return *carried;
    }
    check_unrolling(trips + 1);
    carried = interpreter.run_subgraph(options.body_subgraph, *carried);
  }
  return Values(call.output_count());
}

// Imports STABLEHLO_COMPOSITE as its decomposition, the subgraph that defines it in plain
// operators.
Outputs composite(const Call& call) {
  return call.interpreter()
      .run_subgraph(call.options<StablehloCompositeOptions>().subgraph, call.declared_inputs(0))
      .value_or(Values(call.output_count()));
}

// Imports STABLEHLO_CASE. An index that is out of range selects the last branch.
Outputs numbered_branch(const Call& call) {
  const Indices branches = call.options<StablehloCaseOptions>().subgraphs;
  require(!branches.empty(), "it has no branches");
  const std::size_t chosen =
      std::min(static_cast<std::size_t>(call.integer(0)), branches.size() - 1);
  return call.interpreter()
      .run_subgraph(branches[chosen], call.declared_inputs(1))
      .value_or(Values(call.output_count()));
}

Outputs call_once(const Call& call) {
  call.interpreter().run_once(call.options<CallOnceOptions>().subgraph);
  return Values();
}

Outputs variable_handle(const Call& call) {
  Variables& variables = call.interpreter().variables();
  return variables.handle_of(
      variables.of_resource(resource_name(call.options<VarHandleOptions>())));
}

Outputs read_variable(const Call& call) {
  Variables& variables = call.interpreter().variables();
  return variables.read(variables.of_handle(call[0]), call.declared_outputs()[0]);
}

Outputs assign_variable(const Call& call) {
  Variables& variables = call.interpreter().variables();
  variables.assign(variables.of_handle(call[0]), call.declared(1));
  return Values();
}

constexpr Operator kControlOperators[] = {
    {"ASSIGN_VARIABLE", assign_variable, "a run leaves a variable in the shape that it found",
     true},
    {"CALL_ONCE", call_once, "what it assigns is the initial state", true},
    {"IF", branch, "the condition must be known at compile time", true},
    {"READ_VARIABLE", read_variable},
    {"STABLEHLO_CASE", numbered_branch, "the index must be known at compile time"},
    {"STABLEHLO_COMPOSITE", composite},
    {"VAR_HANDLE", variable_handle},
    {"WHILE", loop, "unrolled: the trip count must be known at compile time, and at most 10,000",
     true},
};

}  // namespace

std::span<const Operator> control_operators() { return kControlOperators; }

}  // namespace ingot::tflite
