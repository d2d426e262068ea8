// Applies --input to an ONNX model.
#include <algorithm>

#include "compiler/import/onnx/importer.h"
#include "compiler/import/onnx/order.h"
#include "compiler/ir/refusals.h"
#include "compiler/program/evaluate.h"

namespace ingot::onnx {

namespace {

// Removes a suffix such as ":int64" from `name`, and returns that type.
std::optional<Type> take_stated_type(std::string& name) {
  for (std::size_t i = 0; i < kTypeCount; ++i) {
    const std::string suffix = fmt::format(":{}", to_string(static_cast<Type>(i)));
    if (!name.ends_with(suffix)) continue;
    name.resize(name.size() - suffix.size());
    return static_cast<Type>(i);
  }
  return std::nullopt;
}

}  // namespace

void cut_inputs(Model& model, ImportOptions& options) {
  std::map<std::string, std::optional<Type>> stated;
  for (std::string& name : options.inputs) {
    const std::optional<Type> type = take_stated_type(name);
    stated[name] = type;
  }
  // The part before the cut may be supported, and then tells the types that the file leaves out.
  std::map<std::string, TensorType> computed;
  ImportOptions before{
      .shapes = options.shapes,
      .constants = options.constants,
      .outputs = options.inputs,
      .computes_in_float32 = options.computes_in_float32,
      .on_tensor = [&](const std::string& name, const TensorType& type) { computed[name] = type; }};
  for (const std::string& name : options.inputs) before.shapes.erase(name);
  Graph trial(evaluate);
  succeeds([&] { import(model, before, trial); });

  for (const std::string& name : options.inputs) {
    if (std::ranges::count(model.inputs, name, &DeclaredInput::name) != 0) continue;
    const auto weights = model.initializers.extract(name);
    if (const Tensor* tensor = weights ? std::get_if<Tensor>(&weights.mapped()) : nullptr)
      computed[name] = {tensor->type, tensor->shape};
    bool exists = !weights.empty();
    for (NodeDefinition& node : model.nodes) {
      for (std::string& output : node.outputs) {
        if (output == name) exists = !std::exchange(output, "").empty();
      }
    }
    require(exists, "the model has no tensor '{}' to take as an input", name);
    DeclaredInput input =
        model.declared.contains(name) ? model.declared.at(name) : DeclaredInput{name};
    if (const auto known = computed.find(name); known != computed.end()) {
      input.type = known->second.element;
      input.dimensions.emplace();
      for (const std::int64_t extent : known->second.shape) input.dimensions->push_back({extent});
    }
    input.type = stated[name].value_or(input.type);
    if (options.shapes.contains(name)) input.dimensions.reset();
    model.inputs.push_back(std::move(input));
  }
  const std::vector<std::string>& outputs =
      options.outputs.empty() ? model.outputs : options.outputs;
  std::set<std::string> needed(outputs.begin(), outputs.end());
  nodes_needed(model.nodes, needed);
  std::erase_if(model.inputs,
                [&](const DeclaredInput& input) { return !needed.contains(input.name); });
}

}  // namespace ingot::onnx
