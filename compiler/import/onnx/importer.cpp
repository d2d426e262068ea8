// Walks the nodes of an ONNX model and calls each operator's import function. Unsupported nodes are
// collected, so that one error reports them all.
#include "compiler/import/onnx/importer.h"

#include <algorithm>
#include <ranges>

#include "compiler/import/onnx/float64.h"
#include "compiler/import/onnx/operators.h"
#include "compiler/import/onnx/unsupported.h"
#include "compiler/import/onnx/versions.h"
#include "compiler/import/operator_info.h"
#include "compiler/ir/refusals.h"

namespace ingot::onnx {
namespace {

const std::map<std::string_view, Operator>& all_operators() {
  static const auto kByName = [] {
    std::map<std::string_view, Operator> by_name;
    for (const auto table :
         {elementwise_operators(), shape_operators(), algebra_operators(), einsum_operators(),
          normalization_operators(), image_operators(), resize_operators(), quantized_operators(),
          integer_operators(), indexing_operators(), patch_operators(), table_operators(),
          attention_operators(), recurrent_operators(), control_operators(), ml_operators(),
          linear_operators(), tree_operators()}) {
      for (const Operator& entry : table) by_name.emplace(entry.name, entry);
    }
    return by_name;
  }();
  return kByName;
}

const Operator& operator_of(const NodeDefinition& node) {
  const auto entry = all_operators().find(node.op);
  require(entry != all_operators().end(), "{}", why_unsupported(node.op));
  check_version(node);
  return entry->second;
}

// Returns whether `node` may take a string tensor. A string is represented by its index in a list
// of labels, and these operators pass such indices through without computing on them.
bool passes_labels_on(const NodeDefinition& node) {
  static const std::set<std::string_view> kImporterOperators{
      "Cast",    "Flatten", "Gather",    "Identity",
      "Reshape", "Squeeze", "Unsqueeze", "ai.onnx.ml.ArrayFeatureExtractor"};
  return kImporterOperators.contains(node.op);
}

bool casts_to_string(const NodeDefinition& node) {
  constexpr std::int64_t kStringCode = 8;
  const auto to = node.attributes.find("to");
  const auto* code = to != node.attributes.end() ? std::get_if<std::int64_t>(&to->second) : nullptr;
  return code != nullptr && *code == kStringCode;
}

class Importer final : public Context {
 public:
  Importer(Model model, Graph& graph) : model_(std::move(model)), graph_(graph) {}

  void import_graph(const ImportOptions& options) {
    const Values inputs = declare_inputs(model_.inputs, options, graph_);
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      require(inputs[i]->element() != Type::kFloat64 || inputs[i]->is_constant(),
              "input '{}' is float64. {}", model_.inputs[i].name, kFloat64Advice);
      values_[model_.inputs[i].name] = inputs[i];
    }
    const std::vector<std::string>& outputs =
        options.outputs.empty() ? model_.outputs : options.outputs;
    require(!outputs.empty(), "it has no outputs");
    import_nodes(model_.nodes, outputs);
    refusals_.throw_if_any();
    for (const std::string& name : outputs) {
      require(values_.contains(name) || model_.initializers.contains(name),
              "the model has no tensor '{}' to give as an output", name);
      require(!is_sequence(name), "its output '{}' is a sequence, which is not supported", name);
      graph_.add_output(name, value_of(name), {}, model_.labels[name]);
    }
  }

 private:
  // Imports those of `nodes` that `outputs` depend on, in file order, which ONNX requires to be
  // topological. Returns false if any node was refused.
  bool import_nodes(const std::vector<NodeDefinition>& nodes,
                    const std::vector<std::string>& outputs) {
    needed_.insert(outputs.begin(), outputs.end());
    std::vector<const NodeDefinition*> chosen;
    for (const NodeDefinition& node : std::views::reverse(nodes)) {
      if (std::ranges::none_of(node.outputs, [&](const std::string& name) {
            return !name.empty() && needed_.contains(name);
          }))
        continue;
      needed_.insert(node.inputs.begin(), node.inputs.end());
      needed_.insert(node.captures.begin(), node.captures.end());
      chosen.push_back(&node);
    }
    bool is_whole = true;
    for (const NodeDefinition* node : std::views::reverse(chosen)) {
      if (refusals_.attempt(node->op, node->name, [&] { import_node(*node); })) continue;
      stand_in_for(*node);
      is_whole = false;
    }
    return is_whole;
  }

  Values run(const Subgraph& subgraph, const Values& arguments) override {
    require(arguments.size() == subgraph.inputs.size(), "its subgraph takes {} inputs, not {}",
            subgraph.inputs.size(), arguments.size());
    // Counts visited nodes, because nested loops that add nothing to the graph would otherwise run
    // for ever without reaching any other limit.
    visits_ += subgraph.nodes.size() + 1;
    require(visits_ <= limits::kUnrolledNodes,
            "it cannot be unrolled: that runs more than {} nodes", limits::kUnrolledNodes);
    for (std::size_t i = 0; i < arguments.size(); ++i) values_[subgraph.inputs[i]] = arguments[i];
    require(import_nodes(subgraph.nodes, subgraph.outputs),
            "it holds nodes that are not supported");
    Values results;
    for (const std::string& name : subgraph.outputs) {
      require(!is_sequence(name) && !model_.labels.contains(name),
              "it gives strings or a sequence, which are not supported");
      results.push_back(value_of(name));
    }
    return results;
  }

  bool is_sequence(const std::string& name) const override { return sequences_.contains(name); }

  bool was_refused(const std::string& name) const {
    const auto known = values_.find(name);
    return !name.empty() && known != values_.end() && known->second == nullptr;
  }

  // Returns the value of the tensor `name`, or null if the node that produces it was refused.
  Value value_of(const std::string& name) override {
    if (const auto known = values_.find(name); known != values_.end()) return known->second;
    const auto initializer = model_.initializers.find(name);
    require(initializer != model_.initializers.end(),
            "the model defines no tensor '{}' before its use", name);
    if (const auto* unreadable = std::get_if<Unreadable>(&initializer->second))
      fail("the tensor '{}': {}", name, unreadable->reason);
    return values_[name] = graph_.add_constant(std::get<Tensor>(std::move(initializer->second)));
  }

  // Returns the string labels of the first input of `node`, or an empty list if that input is not a
  // string tensor. Throws if `node` would compute on strings rather than just pass them through.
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

  Outputs apply(const NodeDefinition& node, Values inputs) override {
    Call call(node, std::move(inputs), graph_, *this);
    Outputs outputs = operator_of(node).import(call);
    call.check_all_attributes_taken();
    return outputs;
  }

  void import_node(const NodeDefinition& node) {
    operator_of(node);
    // A Constant node is imported only once, so that all iterations of a loop share its data.
    if (node.op == "Constant" && !constants_.insert(&node).second) return;
    const auto is_missing = [&](const std::string& name) { return was_refused(name); };
    if (std::ranges::any_of(node.inputs, is_missing) ||
        std::ranges::any_of(node.captures, is_missing))
      return stand_in_for(node);
    graph_.set_name(node.name);
    Values inputs;
    for (const std::string& name : node.inputs) {
      require(!is_sequence(name) || node.op == "Loop" || node.op == "ConcatFromSequence",
              "it reads a sequence, which is not supported");
      inputs.push_back(name.empty() ? nullptr : value_of(name));
    }
    std::vector<std::string> labels = labels_through(node);
    Values results = inputs;
    if (labels.empty() || node.op != "Cast") {
      Outputs outputs = apply(node, std::move(inputs));
      results = std::move(outputs.values);
      if (outputs.sequence && *outputs.sequence < node.outputs.size())
        sequences_.insert(node.outputs[*outputs.sequence]);
      if (labels.empty()) labels = std::move(outputs.labels);
    }
    if (!labels.empty()) model_.labels[node.outputs[0]] = std::move(labels);
    for (std::size_t i = 0; i < node.outputs.size(); ++i) {
      if (i < results.size()) define(node, node.outputs[i], results[i]);
      require(i < results.size() || node.outputs[i].empty() || !needed_.contains(node.outputs[i]),
              "its output {} is not supported", i);
    }
  }

  // Binds `name` to `value`, and records that `value` is the model's tensor of that name. Tensors
  // inside a subgraph are not recorded, because they may take many values and no runtime exposes
  // them by name.
  void define(const NodeDefinition& node, const std::string& name, Value value) {
    values_[name] = value;
    const bool is_outermost = !std::less()(&node, model_.nodes.data()) &&
                              std::less()(&node, model_.nodes.data() + model_.nodes.size());
    if (is_outermost && value != nullptr && !name.empty() && !is_sequence(name))
      graph_.set_source(value, {name, value->shape()});
  }

  // Gives the outputs of a refused `node` placeholder inputs, so that later nodes can still be
  // checked. Only outputs that the file declares as float32 with a fixed shape get one. An integer
  // output gets none, because later nodes might have needed it to be a constant.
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
  std::set<std::string> sequences_;
  std::set<const NodeDefinition*> constants_;
  std::size_t visits_ = 0;
  Refusals refusals_;
};

}  // namespace

void import(Model model, const ImportOptions& options, Graph& graph) {
  require(options.signature.empty(),
          "it is an ONNX model, and only TFLite models have signatures; leave out --signature");
  if (options.computes_in_float32) narrow_to_float32(model);
  for (const auto& [name, initializer] : model.initializers) {
    // An initialiser may be stored in an external file, which the allowance granted for the model
    // file's size does not cover.
    if (const auto* tensor = std::get_if<Tensor>(&initializer))
      graph.allowance().grant_for(tensor->bytes.size());
  }
  Importer(std::move(model), graph).import_graph(options);
}

}  // namespace ingot::onnx

std::vector<ingot::OperatorInfo> ingot::onnx_operators() {
  std::vector<OperatorInfo> infos;
  for (const auto& [name, entry] : onnx::all_operators()) infos.push_back({name, entry.limits});
  return infos;
}
