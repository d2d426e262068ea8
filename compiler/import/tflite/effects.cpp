// Finds the side effects of TFLite operators, following calls into their subgraphs.
#include "compiler/import/tflite/effects.h"

#include <algorithm>
#include <map>

namespace ingot::tflite {
namespace {

// Returns the subgraphs that an operator may call. CALL_ONCE is excluded, because its
// subgraph is not part of every run.
Indices callees_of(const File& file, const OperatorDefinition& definition) {
  if (file.builtin(definition) == Builtin::IF) {
    const auto options = options_of<IfOptions>(definition);
    return {options.then_subgraph, options.else_subgraph};
  }
  if (file.builtin(definition) == Builtin::WHILE) {
    const auto options = options_of<WhileOptions>(definition);
    return {options.condition_subgraph, options.body_subgraph};
  }
  if (file.builtin(definition) == Builtin::STABLEHLO_COMPOSITE)
    return {options_of<StablehloCompositeOptions>(definition).subgraph};
  return options_of<StablehloCaseOptions>(definition).subgraphs;
}

// Returns the subgraphs in `pending` and every subgraph that they may call, directly or indirectly.
std::vector<File> reachable_from(const File& file, Indices pending) {
  std::set<std::int32_t> seen;
  std::vector<File> subgraphs;
  while (!pending.empty()) {
    const std::int32_t number = pending.back();
    pending.pop_back();
    if (!seen.insert(number).second) continue;
    const File& subgraph = subgraphs.emplace_back(file.subgraph(number));
    for (const OperatorDefinition* definition : subgraph.operators())
      std::ranges::copy(callees_of(subgraph, *definition), std::back_inserter(pending));
  }
  return subgraphs;
}

Indices variable_inputs(const File& file, const OperatorDefinition& definition) {
  Indices tensors = list_of<std::int32_t>(definition.inputs());
  std::erase_if(tensors, [&](std::int32_t i) { return i < 0 || !file.is_variable(i); });
  return tensors;
}

// Returns whether the operator may have a side effect, because it reads or writes a variable tensor
// or has no outputs. An operator without outputs exists only for its side effect.
bool has_effect(const File& file, const OperatorDefinition& definition) {
  const Indices results = list_of<std::int32_t>(definition.outputs());
  return results.empty() || !variable_inputs(file, definition).empty() ||
         std::ranges::any_of(results, [&](std::int32_t i) { return file.is_variable(i); });
}

bool calls_effect(const File& file, const OperatorDefinition& definition) {
  for (const File& subgraph : reachable_from(file, callees_of(file, definition))) {
    for (const OperatorDefinition* inner : subgraph.operators()) {
      if (has_effect(subgraph, *inner)) return true;
    }
  }
  return false;
}

}  // namespace

ResourceName resource_name(const VarHandleOptionsT& options) {
  return {options.container, options.shared_name};
}

Definitions operators_needed_for(const File& file, const Indices& outputs) {
  const Definitions all = file.operators();
  // Counts the users of each variable tensor. If only one operator uses a variable, the variable
  // matters only through that operator's outputs, so it is no reason to keep the operator.
  std::map<std::int32_t, int> users;
  for (const std::int32_t tensor : outputs) ++users[tensor];
  for (const OperatorDefinition* definition : all) {
    for (const std::int32_t tensor : variable_inputs(file, *definition)) ++users[tensor];
  }
  const auto is_shared = [&](std::int32_t tensor) { return users[tensor] > 1; };

  std::set<std::int32_t> needed(outputs.begin(), outputs.end());
  const Indices given = file.inputs();
  const auto is_needed = [&](std::int32_t i) {
    return (needed.contains(i) && std::ranges::count(given, i) == 0) || file.is_variable(i);
  };
  Definitions operators;
  for (auto definition = all.rbegin(); definition != all.rend(); ++definition) {
    const Indices results = list_of<std::int32_t>((*definition)->outputs());
    if (!results.empty() && std::ranges::none_of(results, is_needed) &&
        std::ranges::none_of(variable_inputs(file, **definition), is_shared) &&
        !calls_effect(file, **definition))
      continue;
    for (const std::int32_t tensor : list_of<std::int32_t>((*definition)->inputs()))
      needed.insert(tensor);
    operators.push_back(*definition);
  }
  std::ranges::reverse(operators);
  return operators;
}

std::optional<std::set<ResourceName>> assigned_resources(const File& file) {
  std::set<ResourceName> assigned;
  for (const File& subgraph : reachable_from(file, {file.number()})) {
    std::map<std::int32_t, ResourceName> handles;
    for (const OperatorDefinition* definition : subgraph.operators()) {
      const Builtin builtin = subgraph.builtin(*definition);
      const Indices inputs = list_of<std::int32_t>(definition->inputs());
      for (const std::int32_t result : list_of<std::int32_t>(definition->outputs())) {
        if (builtin == Builtin::VAR_HANDLE)
          handles[result] = resource_name(options_of<VarHandleOptions>(*definition));
      }
      if (builtin != Builtin::ASSIGN_VARIABLE) continue;
      if (inputs.empty() || !handles.contains(inputs[0])) return std::nullopt;
      assigned.insert(handles[inputs[0]]);
    }
  }
  return assigned;
}

}  // namespace ingot::tflite
