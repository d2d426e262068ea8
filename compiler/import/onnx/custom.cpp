// Turns an ONNX node's attributes into the settings of a custom operator.
#include "compiler/import/onnx/custom.h"

#include "compiler/import/custom/apply.h"

namespace ingot::onnx {
namespace {

custom::Setting setting_of(const Attribute& attribute) {
  using Numbers = std::vector<double>;
  if (const auto* one = std::get_if<std::int64_t>(&attribute))
    return Numbers{static_cast<double>(*one)};
  if (const auto* one = std::get_if<float>(&attribute)) return Numbers{*one};
  if (const auto* list = std::get_if<std::vector<std::int64_t>>(&attribute))
    return Numbers(list->begin(), list->end());
  if (const auto* list = std::get_if<std::vector<float>>(&attribute))
    return Numbers(list->begin(), list->end());
  if (const auto* tensor = std::get_if<Tensor>(&attribute)) return tensor->numbers();
  if (const auto* text = std::get_if<std::string>(&attribute)) return *text;
  return {};
}

}  // namespace

Values import_custom(const custom::Overloads& overloads, const NodeDefinition& node,
                     const Values& inputs, bool runs_once) {
  custom::Use use{.name = node.name, .inputs = inputs, .runs_once = runs_once};
  for (const auto& [name, attribute] : node.attributes) use.settings[name] = setting_of(attribute);
  return custom::import_use(overloads, use);
}

}  // namespace ingot::onnx
