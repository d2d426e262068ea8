// Lists the inputs, outputs and nodes of an ONNX model.
#include <algorithm>

#include "compiler/import/onnx/importer.h"

namespace ingot::onnx {

ModelSummary summarize(const Model& model) {
  const auto port_of = [&](const std::string& name) {
    return model.declared.contains(name) ? describe_port(model.declared.at(name))
                                         : ModelSummary::Port{name};
  };
  ModelSummary summary{model.opset != 0 ? fmt::format("ONNX, opset {}", model.opset) : "ONNX"};
  std::ranges::transform(model.inputs, std::back_inserter(summary.inputs), describe_port);
  std::ranges::transform(model.outputs, std::back_inserter(summary.outputs), port_of);
  for (const NodeDefinition& node : model.nodes) {
    ModelSummary::Node& entry = summary.nodes.emplace_back(node.op);
    for (const std::string& name : node.outputs) {
      if (!name.empty()) entry.outputs.push_back(port_of(name));
    }
  }
  return summary;
}

}  // namespace ingot::onnx
