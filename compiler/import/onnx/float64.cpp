// Rewrites the float64 tensors and type attributes of an ONNX model as float32.
#include "compiler/import/onnx/float64.h"

namespace ingot::onnx {
namespace {

void narrow(Tensor* tensor) {
  if (tensor != nullptr && tensor->type == Type::kFloat64)
    *tensor = Tensor::from_numbers(Type::kFloat32, tensor->shape, tensor->numbers());
}

void narrow(DeclaredInput& declared) {
  if (declared.type == Type::kFloat64) declared.type = Type::kFloat32;
}

void narrow(std::vector<NodeDefinition>& nodes) {
  constexpr std::int64_t kFloat32Code = 1;
  constexpr std::int64_t kFloat64Code = 11;
  for (NodeDefinition& node : nodes) {
    for (auto& [name, attribute] : node.attributes) {
      if (name == "value" || node.op == "ai.onnx.ml.LabelEncoder")
        narrow(std::get_if<Tensor>(&attribute));
      if (const auto* subgraph = std::get_if<std::shared_ptr<Subgraph>>(&attribute))
        narrow((*subgraph)->nodes);
      auto* code = std::get_if<std::int64_t>(&attribute);
      const bool is_type =
          (node.op == "Cast" && name == "to") || name == "dtype" || name == "output_datatype";
      if (is_type && code != nullptr && *code == kFloat64Code) *code = kFloat32Code;
    }
  }
}

}  // namespace

void narrow_to_float32(Model& model) {
  for (DeclaredInput& input : model.inputs) narrow(input);
  for (auto& [name, declared] : model.declared) narrow(declared);
  for (auto& [name, initializer] : model.initializers) narrow(std::get_if<Tensor>(&initializer));
  narrow(model.nodes);
}

}  // namespace ingot::onnx
