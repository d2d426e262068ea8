// Imports the TFLite operators that call subgraphs, such as IF and WHILE, or use resource
// variables.
#include <algorithm>

#include "compiler/import/loops.h"
#include "compiler/import/tflite/interpreter.h"
#include "compiler/import/tflite/operators.h"
#include "compiler/import/tflite/parts.h"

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

// Imports subgraph `number`, and throws if one of its operators is refused.
Values run_whole(const Call& call, std::int32_t number, const Values& inputs) {
  const std::optional<Values> results = call.interpreter().run_subgraph(number, inputs);
  if (!results || std::ranges::count(*results, nullptr) != 0)
    fail("it holds operators that are not supported");
  return *results;
}

// Imports a branch on the data. A variable that either side assigns becomes one more result.
Values branch_on_data(const Call& call, const IfOptionsT& options) {
  Variables& variables = call.interpreter().variables();
  const Values before = variables.save();
  std::array<Values, 2> assigned;
  std::vector<Values> results;
  const auto build = [&](Repeating& side, std::int32_t subgraph) {
    Values inputs = call.declared_inputs(1);
    for (Value& input : inputs) input = side.enter(input);
    results.push_back(run_whole(call, subgraph, inputs));
    assigned.at(results.size() - 1) = variables.restore(before);
    side.leave();
  };
  Repeating first(call[0]);
  build(first, options.then_subgraph);
  Repeating second(elementwise(fn::kNot, {call[0]}));
  build(second, options.else_subgraph);

  assigned[0].resize(assigned[1].size());
  std::vector<Variables::Id> changed;
  for (Variables::Id id = 0; id < assigned[0].size(); ++id) {
    const Value any = assigned[0][id] != nullptr ? assigned[0][id] : assigned[1][id];
    if (any == nullptr) continue;
    changed.push_back(id);
    for (std::size_t side = 0; side < 2; ++side)
      results[side].push_back(assigned.at(side)[id] != nullptr ? assigned.at(side)[id]
                                                               : variables.read(id, any->type));
  }
  Values merged = merge_branches(std::array{&first, &second}, results);
  for (; !changed.empty(); changed.pop_back(), merged.pop_back())
    variables.assign(changed.back(), merged.back());
  return merged;
}

Outputs branch(const Call& call) {
  const auto options = call.options<IfOptions>();
  const std::optional<bool> is_true = truth_of({call[0]});
  if (!is_true && call.graph().control().policy.is_allowed)
    return build_or_advise_pinning(call[0], [&] { return branch_on_data(call, options); });
  if (!is_true)
    fail("its condition '{}' depends on the data; leave out --format, or {}", call[0]->name,
         advise_pinning(call[0]));
  return call.interpreter()
      .run_subgraph(*is_true ? options.then_subgraph : options.else_subgraph,
                    call.declared_inputs(1))
      .value_or(Values(call.output_count()));
}

Outputs loop(const Call& call) {
  const auto options = call.options<WhileOptions>();
  Interpreter& interpreter = call.interpreter();
  const auto flag_for = [&](const Values& carried) {
    const Values condition = run_whole(call, options.condition_subgraph, carried);
    truth_of(condition);
    return condition[0];
  };
  Loop loop{.flag = flag_for(call.declared_inputs(0)), .carried = call.declared_inputs(0)};
  loop.run = [&](const Size& /*turn*/, const Values& carried, const Repeating* repeat) {
    const Values variables = interpreter.variables().save();
    Values results = run_whole(call, options.body_subgraph, carried);
    require(results.size() == carried.size(), "its body gives {} values for {}", results.size(),
            carried.size());
    results.insert(results.begin(), flag_for(results));
    if (repeat == nullptr) return results;
    const Values assigned = interpreter.variables().restore(variables);
    require(std::ranges::count(assigned, nullptr) == std::ssize(assigned),
            "a loop that assigns variables must have a constant number of turns");
    return results;
  };
  loop.attempt = [&](const std::function<void()>& work) { return interpreter.attempt(work); };
  Values results = import_loop(loop);
  std::ranges::transform(results, results.begin(), join_parts);
  return results;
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
    {"IF", branch, "", true},
    {"READ_VARIABLE", read_variable},
    {"STABLEHLO_CASE", numbered_branch, "the index must be known at compile time"},
    {"STABLEHLO_COMPOSITE", composite},
    {"VAR_HANDLE", variable_handle},
    {"WHILE", loop,
     "what it carries keeps its shape, and it assigns no variable, unless the number of turns is "
     "constant",
     true},
};

}  // namespace

std::span<const Operator> control_operators() { return kControlOperators; }

}  // namespace ingot::tflite
