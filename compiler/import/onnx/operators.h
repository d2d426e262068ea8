// The interface for importing ONNX operators. Each family of operators has a source file with a
// table that maps operator names to short import functions.
#pragma once

#include <set>
#include <span>

#include "compiler/import/onnx/model.h"
#include "compiler/ops/ops.h"

namespace ingot::onnx {

// The result of an operator's import function: the node's only output, or its first few outputs.
struct Outputs {
  Outputs(Value only) : values{only} {}            // NOLINT(google-explicit-constructor)
  Outputs(Values all) : values(std::move(all)) {}  // NOLINT(google-explicit-constructor)
  Values values;
  // If the first output represents strings, its elements are indices into this list.
  std::vector<std::string> labels;
};

// The services that control-flow operators need from the importer. Each function throws if a node
// is refused.
class Context {
 public:
  // Imports the nodes of `subgraph` with `arguments` as its inputs, and returns its outputs. Each
  // call imports the nodes afresh.
  virtual Values run(const Subgraph& subgraph, const Values& arguments) = 0;
  // The same in the body of `repeat`, which the outer tensors that `owner` captures first enter.
  virtual Values run_inside(const Repeating& repeat, const NodeDefinition& owner,
                            const Subgraph& subgraph, const Values& arguments) = 0;
  // Calls `work` and returns whether it succeeds. If not, its refusals are forgotten.
  virtual bool attempt(const std::function<void()>& work) = 0;
  // Imports the single `node` with the given `inputs`, and returns its outputs.
  virtual Outputs apply(const NodeDefinition& node, Values inputs) = 0;
  virtual Value value_of(const std::string& name) = 0;

 protected:
  ~Context() = default;
};

// Gives an operator's import function access to one node's inputs and attributes. The node is
// refused if it has an attribute that the function never asks for, so no attribute can be ignored
// by accident.
class Call {
 public:
  Call(const NodeDefinition& node, Values inputs, Graph& graph, Context& context)
      : node_(node), inputs_(std::move(inputs)), graph_(graph), context_(context) {}

  const NodeDefinition& node() const { return node_; }
  Context& context() const { return context_; }
  Graph& graph() const { return graph_; }
  std::int64_t opset() const { return node_.opset; }
  std::size_t output_count() const { return node_.outputs.size(); }

  Value operator[](std::size_t index) const;
  // Returns input `index`, or null if the node omits it.
  Value optional(std::size_t index) const {
    return index < inputs_.size() ? inputs_[index] : nullptr;
  }
  // Returns all the inputs. Throws if there are none, or if any is omitted.
  Values inputs() const;
  // Returns the contents of input `index`. Throws unless that input is a compile-time constant.
  Tensor constant(std::size_t index) const;
  // Returns the value of input `index`, which must be a compile-time constant with one element.
  double number(std::size_t index) const;
  std::int64_t whole_number(std::size_t index) const;

  template <typename T>
  std::optional<T> find(std::string_view name) {
    const Attribute* attribute = take(name);
    if (attribute == nullptr) return std::nullopt;
    require(std::holds_alternative<T>(*attribute), "its attribute '{}' has the wrong type", name);
    return std::get<T>(*attribute);
  }
  template <typename T>
  T get(std::string_view name) {
    if (std::optional<T> value = find<T>(name)) return *std::move(value);
    fail("it lacks the attribute '{}'", name);
  }
  std::int64_t integer(std::string_view name, std::int64_t otherwise) {
    return find<std::int64_t>(name).value_or(otherwise);
  }
  bool flag(std::string_view name, bool otherwise = false) {
    return integer(name, otherwise ? 1 : 0) != 0;
  }
  float real(std::string_view name, float otherwise) {
    return find<float>(name).value_or(otherwise);
  }
  std::string text(std::string_view name, std::string otherwise) {
    return find<std::string>(name).value_or(std::move(otherwise));
  }
  const Subgraph& subgraph(std::string_view name) { return *get<std::shared_ptr<Subgraph>>(name); }
  // Returns a list of integers that older opsets give as the attribute `name` and newer ones as the
  // constant input `index`. Returns nothing if the node has neither.
  std::optional<Shape> list(std::string_view name, std::size_t index);
  Shape required_list(std::string_view name, std::size_t index);
  // Returns the integers of input `index`, which may be computed from lengths. They may depend on
  // other data only if `may_be_data` is set.
  Sizes sizes(std::size_t index, bool may_be_data = false) const;
  // The same for a list that older opsets give as the attribute `name`.
  Sizes size_list(std::string_view name, std::size_t index, bool may_be_data = false);
  // Imports `subgraph` with `arguments` as its inputs, and returns its outputs. It is the body of
  // `repeat`, unless that is null.
  Values run(const Subgraph& subgraph, const Values& arguments, const Repeating* repeat = nullptr);
  // Imports the standard operator `op` with `inputs` and this node's attributes, and returns its
  // outputs. ONNX Runtime's fused operators are built in this way.
  Values as(std::string_view op, Values inputs);
  // Accepts the attribute `name` without reading it. Use this only if it cannot affect the result.
  void ignore(std::string_view name) { taken_.emplace(name); }

  void check_all_attributes_taken() const;

 private:
  const Attribute* take(std::string_view name);

  const NodeDefinition& node_;
  Values inputs_;
  Graph& graph_;
  Context& context_;
  std::set<std::string, std::less<>> taken_;
};

struct Operator {
  std::string_view name;
  Outputs (*import)(Call& call);
  std::string_view limits = {};
  bool takes_sequences = false;
};

// Returns the operators of all the tables below, keyed by name.
const std::map<std::string_view, Operator>& all_operators();

std::span<const Operator> elementwise_operators();
std::span<const Operator> shape_operators();
std::span<const Operator> algebra_operators();
std::span<const Operator> einsum_operators();
std::span<const Operator> normalization_operators();
std::span<const Operator> image_operators();
std::span<const Operator> resize_operators();
std::span<const Operator> quantized_operators();
std::span<const Operator> integer_operators();
std::span<const Operator> indexing_operators();
std::span<const Operator> patch_operators();
std::span<const Operator> table_operators();
std::span<const Operator> attention_operators();
std::span<const Operator> recurrent_operators();
std::span<const Operator> control_operators();
std::span<const Operator> ml_operators();
std::span<const Operator> linear_operators();
std::span<const Operator> tree_operators();
std::span<const Operator> sequence_operators();
std::span<const Operator> sampling_operators();
std::span<const Operator> packing_operators();
std::span<const Operator> nbits_operators();
std::span<const Operator> detection_operators();
std::span<const Operator> fourier_operators();
std::span<const Operator> fused_operators();
std::span<const Operator> fused_attention_operators();

}  // namespace ingot::onnx
