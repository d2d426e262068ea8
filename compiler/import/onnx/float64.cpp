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

}  // namespace

void narrow_to_float32(Model& model) {
  constexpr std::int64_t kFloat32Code = 1;
  constexpr std::int64_t kFloat64Code = 11;
  for (DeclaredInput& input : model.inputs) narrow(input);
  for (auto& [name, declared] : model.declared) narrow(declared);
  for (auto& [name, initializer] : model.initializers) narrow(std::get_if<Tensor>(&initializer));
  for (NodeDefinition& node : model.nodes) {
    for (auto& [name, attribute] : node.attributes) {
      if (name == "value" || node.op == "ai.onnx.ml.LabelEncoder")
        narrow(std::get_if<Tensor>(&attribute));
      auto* code = std::get_if<std::int64_t>(&attribute);
      if (node.op == "Cast" && name == "to" && code != nullptr && *code == kFloat64Code)
        *code = kFloat32Code;
    }
  }
}

}  // namespace ingot::onnx
