// Runs the `Interpreter` over a TFLite model and adds its outputs to the graph. It also applies
// --input, and lists what a file holds.
#include "compiler/import/tflite/importer.h"

#include <algorithm>
#include "compiler/import/operator_info.h"
#include "compiler/import/tflite/effects.h"
#include "compiler/import/tflite/interpreter.h"
#include "compiler/import/tflite/operators.h"
#include "host/print.h"

namespace ingot::tflite {
namespace {

Indices chosen_outputs(const File& file, const ImportOptions& options) {
  Indices outputs = options.outputs.empty() ? file.outputs() : Indices();
  for (const std::string& name : options.outputs) outputs.push_back(file.find(name));
  require(!outputs.empty(), "it has no outputs");
  return outputs;
}

}  // namespace

void import(const File& file, const ImportOptions& options, Graph& graph) {
  graph.allowance().grant_for(file.size());
  const Indices outputs = chosen_outputs(file, options);
  const Values results = Interpreter(file, options, graph).run_model(outputs);
  for (std::size_t i = 0; i < outputs.size(); ++i)
    graph.add_output(file.name(outputs[i]), results[i], file.alias(outputs[i]));
}

void cut_inputs(File& file, const ImportOptions& options) {
  Indices inputs = file.inputs();
  for (const std::string& name : options.inputs) {
    if (std::ranges::count(inputs, file.find(name)) == 0) inputs.push_back(file.find(name));
  }
  file.replace_inputs(inputs);
  const Indices outputs = chosen_outputs(file, options);
  std::set<std::int32_t> read(outputs.begin(), outputs.end());
  for (const OperatorDefinition* definition : operators_needed_for(file, outputs))
    std::ranges::copy(list_of<std::int32_t>(definition->inputs()), std::inserter(read, read.end()));
  std::erase_if(inputs, [&](std::int32_t tensor) { return !read.contains(tensor); });
  file.replace_inputs(inputs);
}

ModelSummary summarize(const Bytes& bytes, const std::string& signature) {
  ModelSummary summary{"TFLite", File::signatures_of(bytes)};
  const std::string wanted = signature.empty() ? "serving_default" : signature;
  const bool exists = std::ranges::count(summary.signatures, wanted) != 0;
  const std::string shown = exists                       ? wanted
                            : summary.signatures.empty() ? ""
                                                         : summary.signatures[0];
  if (summary.signatures.size() > 1)
    summary.format += fmt::format(", signature '{}'", printable(shown));
  const File file(bytes, {}, shown);
  const auto ports_of = [&](const Indices& tensors) {
    std::vector<ModelSummary::Port> ports;
    for (const std::int32_t tensor : tensors) {
      ports.push_back({file.name(tensor), file.alias(tensor)});
      succeeds([&] { ports.back() = describe_port(file.declaration(tensor)); });
    }
    return ports;
  };
  summary.inputs = ports_of(file.inputs());
  summary.outputs = ports_of(file.outputs());
  for (const OperatorDefinition* definition : file.operators())
    summary.nodes.push_back(
        {file.operator_name(*definition), ports_of(list_of<std::int32_t>(definition->outputs()))});
  return summary;
}

}  // namespace ingot::tflite

std::vector<ingot::OperatorInfo> ingot::tflite_operators() {
  std::vector<OperatorInfo> infos;
  for (const auto& [name, entry] : tflite::all_operators()) infos.push_back({name, entry.limits});
  return infos;
}
