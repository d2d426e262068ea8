// Walks the nodes of an ONNX model and calls each operator's import function. Unsupported nodes are
// collected, so that one error reports them all.
#include "compiler/import/onnx/importer.h"

#include <algorithm>
#include <ranges>

#include "compiler/import/cuts.h"
#include "compiler/import/lengths.h"
#include "compiler/import/onnx/custom.h"
#include "compiler/import/onnx/float64.h"
#include "compiler/import/onnx/halves.h"
#include "compiler/import/onnx/operators.h"
#include "compiler/import/onnx/order.h"
#include "compiler/import/onnx/sequences.h"
#include "compiler/import/onnx/unsupported.h"
#include "compiler/import/onnx/versions.h"
#include "compiler/import/operator_info.h"
#include "compiler/import/word_list.h"
#include "compiler/ir/refusals.h"

namespace ingot::onnx {
namespace {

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

bool is_layer(std::string_view op) {
  return op.starts_with("ai.onnx.ml.") ||
         lists_word(
             "Attention Conv ConvInteger ConvTranspose DeformConv DynamicQuantizeLSTM "
             "DynamicQuantizeMatMul FusedConv FusedGemm FusedMatMul GRU Gemm LSTM MatMul "
             "MatMulInteger MatMulIntegerToFloat QAttention QGemm QLinearConv QLinearMatMul RNN",
             op.substr(op.rfind('.') + 1));
}

// Returns whether the import function of `op` is right for inputs with any bounded axes. It is if
// it takes their extents as sizes, or uses them only to build nodes whose rules then apply.
bool knows_lengths(const NodeDefinition& node) {
  return std::ranges::count(elementwise_operators(), node.op, &Operator::name) != 0 ||
         lists_word(
             "ArgMax ArgMin Attention AveragePool BatchNormalization BiasGelu Compress Concat "
             "ConstantOfShape Conv CumSum DFT DequantizeLinear Dropout DynamicQuantizeLinear "
             "DynamicQuantizeMatMul Einsum EmbedLayerNormalization Expand FastGelu Flatten "
             "FusedConv FusedGemm FusedMatMul GRU Gather GatherElements GatherND Gemm "
             "GlobalAveragePool GlobalMaxPool Identity If InstanceNormalization LSTM "
             "LayerNormalization LogSoftmax Loop LpNormalization MatMul MatMulInteger "
             "MatMulIntegerToFloat MatMulNBits MaxPool MeanVarianceNormalization "
             "NonMaxSuppression NonZero OneHot Pad QuantizeLinear QuickGelu RMSNormalization RNN "
             "ReduceL1 ReduceL2 ReduceLogSum ReduceLogSumExp ReduceMax ReduceMean ReduceMin "
             "ReduceProd ReduceSum ReduceSumSquare Reshape STFT Scan Shape "
             "SimplifiedLayerNormalization Size SkipLayerNormalization Slice Softmax Split "
             "Squeeze Tile TopK Transpose Trilu Unsqueeze",
             std::string_view(node.op).substr(node.op.rfind('.') + 1));
}

// Returns the bytes of the tensors and lists of floats among the node's attributes.
std::size_t attribute_bytes(const NodeDefinition& node) {
  std::size_t bytes = 0;
  for (const auto& [name, attribute] : node.attributes) {
    if (const auto* tensor = std::get_if<Tensor>(&attribute)) bytes += tensor->bytes.size();
    if (const auto* floats = std::get_if<std::vector<float>>(&attribute))
      bytes += sizeof(float) * floats->size();
  }
  return bytes;
}

class Importer final : public Context {
 public:
  Importer(Model model, const ImportOptions& options, Graph& graph)
      : model_(std::move(model)),
        options_(options),
        graph_(graph),
        described_(custom::read_descriptions(options.operator_files)) {}

  void import_graph() {
    // If the inputs have problems, the operators are still checked, so that one error has both.
    std::string input_problems;
    Values inputs(model_.inputs.size());
    try {
      inputs = declare_inputs(model_.inputs, options_, graph_);
    } catch (const Error& error) {
      input_problems = error.what();
    }
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      const std::string& name = log_.inputs.emplace_back(model_.inputs[i].name);
      require(inputs[i] == nullptr || inputs[i]->element() != Type::kFloat64 ||
                  inputs[i]->is_constant(),
              "input '{}' is float64. {}", name, kFloat64Advice);
      values_[name] = inputs[i];
    }
    log_.outputs = options_.outputs.empty() ? model_.outputs : options_.outputs;
    require(!log_.outputs.empty(), "it has no outputs");
    import_nodes(model_.nodes, log_.outputs);
    throw_if_refused(input_problems, refusals_, log_);
    Values outputs;
    for (const std::string& name : log_.outputs) {
      require(values_.contains(name) || model_.initializers.contains(name),
              "the model has no tensor '{}' to give as an output", name);
      require(!is_sequence(value_of(name)),
              "its output '{}' is a sequence; join its tensors in the model, or take earlier ones "
              "with --output",
              name);
      require(!model_.int4_initializers.contains(name), "its output '{}' has 4 bits", name);
      outputs.push_back(value_of(name));
    }
    is_copy_ = true;
    const Subgraph whole{.inputs = log_.inputs, .outputs = log_.outputs};
    outputs = follow_lengths(
        inputs, outputs, [&](const Values& own) { return run_nodes(model_.nodes, whole, own); },
        [&](const std::function<void()>& work) { return attempt(work); });
    for (std::size_t i = 0; Value value : outputs) {
      const std::string& name = log_.outputs[i++];
      const auto declared = model_.declared.find(name);
      if (value->is_constant() && value->element() == Type::kFloat32 &&
          declared != model_.declared.end() && declared->second.type == Type::kFloat16)
        value = cast(value, Type::kFloat16);  // See `narrow_to_halves`.
      graph_.add_output(name, value, {}, model_.labels[name]);
    }
  }

 private:
  using Outcome = ImportLog::Outcome;

  // Imports those of `nodes` that `outputs` depend on. Returns false if any node was refused.
  bool import_nodes(const std::vector<NodeDefinition>& nodes,
                    const std::vector<std::string>& outputs) {
    needed_.insert(outputs.begin(), outputs.end());
    bool is_whole = true;
    for (const NodeDefinition* node : nodes_needed(nodes, needed_)) {
      Outcome outcome = Outcome::kRefused;
      const bool is_at_top = is_at_top_ = &nodes == &model_.nodes && !is_copy_;
      refusals_.attempt(node->op, node->name, [&] { outcome = import_node(*node); });
      if (outcome != Outcome::kImported) stand_in_for(*node);
      if (is_at_top) record(*node, outcome);
      is_whole = is_whole && outcome != Outcome::kRefused;
    }
    return is_whole;
  }

  // Logs a node of the main graph, and records which of the model's tensors its results are. A
  // subgraph's tensors may take many values, and no runtime exposes them by name.
  void record(const NodeDefinition& node, Outcome outcome) {
    const auto varies = [&](const std::string& name) {
      const auto known = values_.find(name);
      return !name.empty() && known != values_.end() &&
             (known->second == nullptr || !known->second->is_constant());
    };
    ImportLog::Entry entry{.outcome = outcome, .is_layer = is_layer(node.op)};
    for (const auto* names : {&node.inputs, &node.captures})
      std::ranges::copy_if(*names, std::back_inserter(entry.inputs), varies);
    std::ranges::copy_if(node.outputs, std::back_inserter(entry.outputs), varies);
    log_.nodes.push_back(std::move(entry));
    for (const std::string& name : node.outputs) {
      const auto known = values_.find(name);
      if (name.empty() || known == values_.end()) continue;
      if (known->second == nullptr) {
        if (!model_.declared.contains(name)) log_.shapeless.insert(name);
        continue;
      }
      if (is_sequence(known->second)) {
        log_.sequences.insert(name);
        continue;
      }
      graph_.set_source(plain(known->second), {name, known->second->shape()});
      if (options_.on_tensor) options_.on_tensor(name, known->second->type);
    }
  }

  Values run(const Subgraph& subgraph, const Values& arguments) override {
    for (const std::string& name : subgraph.outputs)
      require(!model_.labels.contains(name), "it gives strings, which are not supported");
    return run_nodes(subgraph.nodes, subgraph, arguments);
  }

  Values run_inside(const Repeating& repeat, const NodeDefinition& owner, const Subgraph& subgraph,
                    const Values& arguments) override {
    std::map<std::string, Value> outside;
    for (const std::string& name : owner.captures) {
      if (const auto known = values_.find(name);
          known != values_.end() && !is_sequence(known->second))
        outside.insert(*known);
    }
    for (const auto& [name, value] : outside) values_[name] = repeat.enter(value);
    const auto restore = [&](void*) {
      for (const auto& [name, value] : outside) values_[name] = value;
    };
    const std::unique_ptr<void, decltype(restore)> restorer(this, restore);
    return run(subgraph, arguments);
  }

  bool attempt(const std::function<void()>& work) override {
    Refusals before = refusals_;
    if (succeeds(work)) return true;
    refusals_ = std::move(before);
    return false;
  }

  // Imports `nodes` with the inputs and outputs of `subgraph`.
  Values run_nodes(const std::vector<NodeDefinition>& nodes, const Subgraph& subgraph,
                   const Values& arguments) {
    require(arguments.size() == subgraph.inputs.size(), "its subgraph takes {} inputs, not {}",
            subgraph.inputs.size(), arguments.size());
    // Counts visited nodes, because nested loops that add nothing to the graph would otherwise run
    // for ever without reaching any other limit.
    visits_ += nodes.size() + 1;
    require(visits_ <= limits::kUnrolledNodes,
            "it cannot be unrolled: that runs more than {} nodes", limits::kUnrolledNodes);
    for (std::size_t i = 0; i < arguments.size(); ++i) values_[subgraph.inputs[i]] = arguments[i];
    require(import_nodes(nodes, subgraph.outputs), "it holds nodes that are not supported");
    Values results;
    for (const std::string& name : subgraph.outputs) results.push_back(value_of(name));
    return results;
  }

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
    const Value constant = graph_.add_constant(std::get<Tensor>(std::move(initializer->second)));
    const bool has_4_bits = model_.int4_initializers.contains(name);
    graph_.stored_weights().file_bytes += constant->type.bytes() / (has_4_bits ? 2 : 1);
    if (has_4_bits) graph_.stored_weights().has_int4 = true;
    return values_[name] = constant;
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

  // The user's description of an operator takes the place of Ingot's own.
  custom::Overloads described_as(const NodeDefinition& node) const {
    return custom::overloads_of(described_, &custom::Description::onnx, node.op);
  }

  Outputs apply(const NodeDefinition& node, Values inputs) override {
    if (const custom::Overloads overloads = described_as(node); !overloads.empty())
      return import_custom(overloads, node, inputs, is_at_top_);
    const bool gives_halves = widen_halves(node.op, inputs);
    Call call(node, inputs, graph_, *this);
    Outputs outputs = Values();
    outputs.values =
        import_with_lengths(inputs, !graph_.control().has_lengths || knows_lengths(node), [&] {
          outputs = operator_of(node).import(call);
          return outputs.values;
        });
    if (gives_halves) narrow_to_halves(node.op, outputs.values);
    call.check_all_attributes_taken();
    return outputs;
  }

  Values inputs_of(const NodeDefinition& node) {
    const bool takes_sequences = described_as(node).empty() && operator_of(node).takes_sequences;
    Values inputs;
    for (const std::string& name : node.inputs) {
      inputs.push_back(name.empty() ? nullptr : value_of(name));
      require(!model_.int4_initializers.contains(name) || node.op.ends_with("DequantizeLinear") ||
                  node.op == "Cast",
              "only DequantizeLinear and Cast can read the 4-bit tensor '{}'", name);
      require(takes_sequences || !is_sequence(inputs.back()),
              "it reads a sequence where it needs a tensor");
    }
    return inputs;
  }

  bool lacks_operand(const NodeDefinition& node) const {
    const auto is_missing = [&](const std::string& name) { return was_refused(name); };
    return std::ranges::any_of(node.inputs, is_missing) ||
           std::ranges::any_of(node.captures, is_missing);
  }

  Outcome import_node(const NodeDefinition& node) {
    if (described_as(node).empty()) operator_of(node);
    // A Constant node is imported only once, so that all iterations of a loop share its data.
    if (node.op == "Constant" && !constants_.insert(&node).second) return Outcome::kImported;
    if (lacks_operand(node)) return Outcome::kUnchecked;
    graph_.set_name(node.name);
    if (!is_copy_) graph_.stored_weights().file_bytes += attribute_bytes(node);
    Values inputs = inputs_of(node);
    std::vector<std::string> labels = labels_through(node);
    Values results = inputs;
    if (labels.empty() || node.op != "Cast") {
      Outputs outputs = apply(node, std::move(inputs));
      results = std::move(outputs.values);

      if (labels.empty()) labels = std::move(outputs.labels);
    }
    if (!labels.empty()) model_.labels[node.outputs[0]] = std::move(labels);
    for (std::size_t i = 0; i < node.outputs.size(); ++i) {
      if (i < results.size()) values_[node.outputs[i]] = results[i];
      require(i < results.size() || node.outputs[i].empty() || !needed_.contains(node.outputs[i]),
              "its output {} is not supported", i);
    }
    return Outcome::kImported;
  }

  // Gives the outputs of a node that was not imported stand-ins, so that later nodes can still be
  // checked. The shapes come from the file's declarations. An int32 or int64 output gets
  // no stand-in, because later nodes might have needed it to be a constant.
  void stand_in_for(const NodeDefinition& node) {
    for (std::size_t i = 0; i < node.outputs.size(); ++i) {
      const std::optional<TensorType> type = declared_type(node.outputs[i]);
      Value& value = values_[node.outputs[i]] = nullptr;
      if (type && type->element != Type::kInt32 && type->element != Type::kInt64)
        succeeds([&] { value = graph_.add_stand_in(*type); });
    }
  }

  std::optional<TensorType> declared_type(const std::string& name) const {
    const auto declared = model_.declared.find(name);
    if (declared == model_.declared.end()) return std::nullopt;
    const auto& dimensions = declared->second.dimensions;
    if (!dimensions) return std::nullopt;
    TensorType type{declared->second.type};
    for (const Dimension& dimension : *dimensions) {
      if (!dimension.extent) return std::nullopt;
      type.shape.push_back(*dimension.extent);
    }
    return type;
  }

  Model model_;
  const ImportOptions& options_;
  Graph& graph_;
  std::vector<custom::Description> described_;
  std::map<std::string, Value> values_;
  std::set<std::string> needed_;
  std::set<const NodeDefinition*> constants_;
  std::size_t visits_ = 0;
  // Whether the nodes being imported are those of the main graph, for the first time.
  bool is_at_top_ = true;
  // Whether the model is being imported again, for shorter lengths.
  bool is_copy_ = false;
  Refusals refusals_;
  ImportLog log_;
};

}  // namespace

bool may_repeat(const NodeDefinition& node) {
  return lists_word("GRU LSTM Loop RNN Scan com.microsoft.DynamicQuantizeLSTM", node.op);
}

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
  Importer(std::move(model), options, graph).import_graph();
}

}  // namespace ingot::onnx

std::vector<ingot::OperatorInfo> ingot::onnx_operators() {
  std::vector<OperatorInfo> infos;
  for (const auto& [name, entry] : onnx::all_operators()) infos.push_back({name, entry.limits});
  return infos;
}
