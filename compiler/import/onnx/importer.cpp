#include "compiler/import/onnx/importer.h"

#include <algorithm>
#include <ranges>

#include "compiler/import/import.h"
#include "compiler/import/onnx/float64.h"
#include "compiler/import/onnx/operators.h"
#include "compiler/refusals.h"

namespace ingot::onnx {
namespace {

const std::map<std::string_view, Operator>& all_operators() {
  static const auto kByName = [] {
    std::map<std::string_view, Operator> by_name;
    for (const auto table :
         {elementwise_operators(), shape_operators(), algebra_operators(), einsum_operators(),
          normalization_operators(), image_operators(), resize_operators(), quantized_operators(),
          ml_operators(), linear_operators(), tree_operators()}) {
      for (const Operator& entry : table) by_name.emplace(entry.name, entry);
    }
    return by_name;
  }();
  return kByName;
}

std::string_view why_unsupported(std::string_view op) {
  for (const std::string_view name : {"NonZero", "NonMaxSuppression", "Unique", "Compress"}) {
    if (op == name)
      return "its output size depends on the data; cut the graph before it with --output, or "
             "export the model without its post-processing";
  }
  return "the operator is not supported";
}

// Strings are their positions in a list of labels, and these carry such positions along.
bool passes_labels_on(const NodeDefinition& node) {
  static const std::set<std::string_view> kOperators{
      "Cast",    "Flatten", "Gather",    "Identity",
      "Reshape", "Squeeze", "Unsqueeze", "ai.onnx.ml.ArrayFeatureExtractor"};
  return kOperators.contains(node.op);
}

bool casts_to_string(const NodeDefinition& node) {
  constexpr std::int64_t kStringCode = 8;
  const auto to = node.attributes.find("to");
  const auto* code = to != node.attributes.end() ? std::get_if<std::int64_t>(&to->second) : nullptr;
  return code != nullptr && *code == kStringCode;
}

class Importer {
 public:
  Importer(Model model, Graph& graph) : model_(std::move(model)), graph_(graph) {}

  void run(const ImportOptions& options) {
    const Values inputs = declare_inputs(model_.inputs, options, graph_);
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      require(inputs[i]->element() != Type::kFloat64 || inputs[i]->is_constant(),
              "input '{}' is float64. {}", model_.inputs[i].name, kFloat64Advice);
      values_[model_.inputs[i].name] = inputs[i];
    }
    const std::vector<std::string>& outputs =
        options.outputs.empty() ? model_.outputs : options.outputs;
    require(!outputs.empty(), "it has no outputs");
    for (const NodeDefinition* node : nodes_needed_for(outputs)) {
      if (!refusals_.attempt(node->op, node->name, [&] { import_node(*node); }))
        stand_in_for(*node);
    }
    refusals_.throw_if_any();
    for (const std::string& name : outputs) {
      require(values_.contains(name) || model_.initializers.contains(name),
              "the model has no tensor '{}' to give as an output", name);
      graph_.add_output(name, value_of(name), {}, model_.labels[name]);
    }
  }

 private:
  // In the file's order, which ONNX requires to be topological.
  std::vector<const NodeDefinition*> nodes_needed_for(const std::vector<std::string>& outputs) {
    needed_ = {outputs.begin(), outputs.end()};
    std::vector<const NodeDefinition*> nodes;
    for (const NodeDefinition& node : std::views::reverse(model_.nodes)) {
      if (std::ranges::none_of(node.outputs, [&](const std::string& name) {
            return !name.empty() && needed_.contains(name);
          }))
        continue;
      needed_.insert(node.inputs.begin(), node.inputs.end());
      nodes.push_back(&node);
    }
    std::ranges::reverse(nodes);
    return nodes;
  }

  // Null for the result of a refused node.
  Value value_of(const std::string& name) {
    if (const auto known = values_.find(name); known != values_.end()) return known->second;
    const auto initializer = model_.initializers.find(name);
    require(initializer != model_.initializers.end(),
            "the model defines no tensor '{}' before its use", name);
    if (const auto* unreadable = std::get_if<Unreadable>(&initializer->second))
      fail("the tensor '{}': {}", name, unreadable->reason);
    return values_[name] = graph_.add_constant(std::get<Tensor>(std::move(initializer->second)));
  }

  // Those of the node's first input. Throws if it would do more with strings than pass them on.
  std::vector<std::string> labels_through(const NodeDefinition& node) const {
    std::vector<std::string> labels;
    for (std::size_t i = 0; i < node.inputs.size(); ++i) {
      const auto found = model_.labels.find(node.inputs[i]);
      if (found == model_.labels.end()) continue;
      require(i == 0 && passes_labels_on(node) && (node.op != "Cast" || casts_to_string(node)),
              "it computes with strings, which are supported only as class labels");
      labels = found->second;
    }
    return labels;
  }

  void import_node(const NodeDefinition& node) {
    const auto entry = all_operators().find(node.op);
    require(entry != all_operators().end(), "{}", why_unsupported(node.op));
    require(node.opset != 0, "the model imports no opset for its domain");
    graph_.set_name(node.name);
    Values inputs;
    for (const std::string& name : node.inputs) {
      inputs.push_back(name.empty() ? nullptr : value_of(name));
      if (!name.empty() && inputs.back() == nullptr) return stand_in_for(node);
    }
    std::vector<std::string> labels = labels_through(node);
    Values results = inputs;
    if (labels.empty() || node.op != "Cast") {
      Call call(node, std::move(inputs), graph_);
      Outputs outputs = entry->second.import(call);
      call.check_all_attributes_taken();
      results = std::move(outputs.values);
      if (labels.empty()) labels = std::move(outputs.labels);
    }
    if (!labels.empty()) model_.labels[node.outputs[0]] = std::move(labels);
    for (std::size_t i = 0; i < node.outputs.size(); ++i) {
      if (i < results.size()) values_[node.outputs[i]] = results[i];
      require(i < results.size() || node.outputs[i].empty() || !needed_.contains(node.outputs[i]),
              "its output {} is not supported", i);
    }
  }

  // Where the file declares a failed node's float results, the nodes after it can still be
  // examined. Integers might have been constants that those need.
  void stand_in_for(const NodeDefinition& node) {
    for (const std::string& name : node.outputs) {
      values_[name] = nullptr;
      const auto declared = model_.declared.find(name);
      if (declared == model_.declared.end() || declared->second.type != Type::kFloat32) continue;
      const auto& dimensions = declared->second.dimensions;
      if (!dimensions || !std::ranges::all_of(
                             *dimensions, [](const Dimension& d) { return d.extent.has_value(); }))
        continue;
      Refusals().attempt(node.op, name, [&] {
        values_[name] = declare_inputs({declared->second}, {}, graph_)[0];
      });
    }
  }

  Model model_;
  Graph& graph_;
  std::map<std::string, Value> values_;
  std::set<std::string> needed_;
  Refusals refusals_;
};

}  // namespace

void import(Model model, const ImportOptions& options, Graph& graph) {
  if (options.computes_in_float32) narrow_to_float32(model);
  Importer(std::move(model), graph).run(options);
}

}  // namespace ingot::onnx

std::vector<ingot::OperatorInfo> ingot::onnx_operators() {
  std::vector<OperatorInfo> infos;
  for (const auto& [name, entry] : onnx::all_operators()) infos.push_back({name, entry.limits});
  return infos;
}
