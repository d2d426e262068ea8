// Declares a TFLite model's inputs, runs the `Interpreter` over the model and adds its outputs to
// the graph.
#include "compiler/import/tflite/importer.h"

#include "compiler/import/operator_info.h"
#include "compiler/import/tflite/interpreter.h"
#include "compiler/import/tflite/operators.h"

namespace ingot::tflite {

void import(const Bytes& bytes, const ImportOptions& options, Graph& graph) {
  const File file(bytes, options.signature);
  graph.allowance().grant_for(bytes.size());
  std::vector<DeclaredInput> declared;
  for (const std::int32_t tensor : file.inputs()) declared.push_back(file.declaration(tensor));
  const Values inputs = declare_inputs(declared, options, graph);

  Indices outputs = options.outputs.empty() ? file.outputs() : Indices();
  for (const std::string& name : options.outputs) outputs.push_back(file.find(name));
  require(!outputs.empty(), "it has no outputs");
  const Values results = Interpreter(file, graph).run_model(inputs, outputs);
  for (std::size_t i = 0; i < outputs.size(); ++i)
    graph.add_output(file.name(outputs[i]), results[i], file.alias(outputs[i]));
}

}  // namespace ingot::tflite

std::vector<ingot::OperatorInfo> ingot::tflite_operators() {
  std::vector<OperatorInfo> infos;
  for (const auto& [name, entry] : tflite::all_operators()) infos.push_back({name, entry.limits});
  return infos;
}
