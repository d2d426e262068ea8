#include "compiler/import/tflite/importer.h"

#include <algorithm>
#include <ranges>
#include <set>

#include "compiler/import/import.h"
#include "compiler/import/tflite/operators.h"
#include "compiler/refusals.h"

namespace ingot::tflite {
namespace {

using Indices = std::vector<std::int32_t>;

const std::map<std::string_view, Operator>& all_operators() {
  static const auto kByName = [] {
    std::map<std::string_view, Operator> by_name;
    for (const auto table : {elementwise_operators(), shape_operators(), algebra_operators(),
                             activation_operators(), image_operators()}) {
      for (const Operator& entry : table) by_name.emplace(entry.name, entry);
    }
    return by_name;
  }();
  return kByName;
}

class Importer {
 public:
  Importer(const Bytes& bytes, Graph& graph) : file_(bytes), graph_(graph) {}

  void run(const ImportOptions& options) {
    const Indices inputs = list_of<std::int32_t>(file_.main().inputs());
    std::vector<DeclaredInput> declared;
    for (const std::int32_t tensor : inputs) declared.push_back(file_.declaration(tensor));
    for (std::size_t i = 0; const Value value : declare_inputs(declared, options, graph_))
      values_[inputs[i++]] = value;

    Indices outputs =
        options.outputs.empty() ? list_of<std::int32_t>(file_.main().outputs()) : Indices();
    for (const std::string& name : options.outputs) outputs.push_back(file_.find(name));
    require(!outputs.empty(), "it has no outputs");
    for (const OperatorDefinition* definition : operators_needed_for(outputs)) {
      const Indices results = list_of<std::int32_t>(definition->outputs());
      const std::string name = results.empty() ? "" : file_.name(results[0]);
      if (refusals_.attempt(file_.operator_name(*definition), name,
                            [&] { import_operator(*definition, results); }))
        continue;
      for (const std::int32_t tensor : results) values_[tensor] = stand_in_for(tensor);
    }
    refusals_.throw_if_any();
    for (const std::int32_t tensor : outputs)
      graph_.add_output(file_.name(tensor), value_of(tensor), file_.alias(tensor));
  }

 private:
  // An operator with no outputs is there for its effect, and so is needed.
  std::vector<const OperatorDefinition*> operators_needed_for(const Indices& outputs) const {
    std::set<std::int32_t> needed(outputs.begin(), outputs.end());
    std::vector<const OperatorDefinition*> operators;
    for (auto i = static_cast<flatbuffers::uoffset_t>(
             flatbuffers::VectorLength(file_.main().operators()));
         i-- > 0;) {
      const OperatorDefinition* definition = file_.main().operators()->Get(i);
      const Indices results = list_of<std::int32_t>(definition->outputs());
      if (!results.empty() && std::ranges::none_of(results, [&](std::int32_t tensor) {
            return needed.contains(tensor);
          }))
        continue;
      for (const std::int32_t tensor : list_of<std::int32_t>(definition->inputs()))
        needed.insert(tensor);
      operators.push_back(definition);
    }
    std::ranges::reverse(operators);
    return operators;
  }

  // Null for a result of a refused operator that has no stand-in.
  Value value_of(std::int32_t tensor) {
    if (const auto known = values_.find(tensor); known != values_.end()) return known->second;
    std::optional<Tensor> data = file_.data(tensor);
    if (!data) fail("the model defines no tensor '{}' before its use", file_.name(tensor));
    return values_[tensor] = graph_.add_constant(*std::move(data), file_.type(tensor).quantization);
  }

  void import_operator(const OperatorDefinition& definition, const Indices& results) {
    const auto entry = all_operators().find(file_.operator_name(definition));
    require(entry != all_operators().end(),
            "the operator is not supported; if it is post-processing, cut the graph before it with "
            "--output");
    require(!results.empty(), "it has no outputs");
    Values inputs;
    for (const std::int32_t tensor : list_of<std::int32_t>(definition.inputs())) {
      inputs.push_back(tensor < 0 ? nullptr : value_of(tensor));
      if (tensor < 0 || inputs.back() != nullptr) continue;
      for (const std::int32_t result : results) values_[result] = stand_in_for(result);
      return;
    }
    std::vector<TensorType> types;
    for (const std::int32_t tensor : results) types.push_back(file_.type(tensor));
    graph_.set_name(file_.name(results[0]));
    const Values values = entry->second.import({definition, std::move(inputs), types}).values;
    require(values.size() == results.size(), "it declares {} outputs, and computes {}",
            results.size(), values.size());
    for (std::size_t i = 0; i < values.size(); ++i) {
      const Value value = types[i].element == Type::kUint8 ? as_unsigned(values[i]) : values[i];
      require(value->element() == types[i].element, "it is not supported from these inputs to {}",
              to_string(types[i].element));
      values_[results[i]] = with_quantization(value, types[i].quantization);
    }
  }

  // With one, the operators after a failed one can still be examined. Wide integers might have been
  // constants that those need.
  Value stand_in_for(std::int32_t tensor) {
    Value value = nullptr;
    Refusals().attempt("", "", [&] {
      const TensorType type = file_.type(tensor);
      if (!type.shape.empty() && (type.element == Type::kFloat32 || type.quantization))
        value = graph_.add_input(file_.name(tensor), type);
    });
    return value;
  }

  File file_;
  Graph& graph_;
  std::map<std::int32_t, Value> values_;
  Refusals refusals_;
};

}  // namespace

void import(const Bytes& file, const ImportOptions& options, Graph& graph) {
  Importer(file, graph).run(options);
}

}  // namespace ingot::tflite

std::vector<ingot::OperatorInfo> ingot::tflite_operators() {
  std::vector<OperatorInfo> infos;
  for (const auto& [name, entry] : tflite::all_operators()) infos.push_back({name, entry.limits});
  return infos;
}
