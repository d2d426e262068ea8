// The ONNX operators: tables from a name to a short function, in a file for each subject.
#pragma once

#include <set>
#include <span>

#include "compiler/import/onnx/model.h"
#include "compiler/ops/ops.h"

namespace ingot::onnx {

// What an operator's function returns: its one output, or the first few.
struct Outputs {
  Outputs(Value only) : values{only} {}            // NOLINT(google-explicit-constructor)
  Outputs(Values all) : values(std::move(all)) {}  // NOLINT(google-explicit-constructor)
  Values values;
  // If the first output stands for strings: the one for each of its numbers.
  std::vector<std::string> labels;
  // The output, if any, that is a sequence of tensors. Its value has them joined on axis 0.
  std::optional<std::size_t> sequence;
};

// What control flow needs from the importer. Each function throws if a node is refused.
class Context {
 public:
  // Imports a subgraph's nodes once more, and returns its outputs.
  virtual Values run(const Subgraph& subgraph, const Values& arguments) = 0;
  // What the node's operator makes of these inputs.
  virtual Outputs apply(const NodeDefinition& node, Values inputs) = 0;
  virtual Value value_of(const std::string& name) = 0;
  virtual bool is_sequence(const std::string& name) const = 0;

 protected:
  ~Context() = default;
};

// One node, as its operator's function sees it. An attribute that the function does not ask for
// makes the node refused, so none is ever ignored by oversight.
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
  // Null if it is left out.
  Value optional(std::size_t index) const {
    return index < inputs_.size() ? inputs_[index] : nullptr;
  }
  // At least one, and none left out.
  Values inputs() const;
  // An input that must be known at compile time.
  Tensor constant(std::size_t index) const;
  // The one number in such an input.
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
  // A list that was an attribute in older opsets and is a constant input in newer ones.
  std::optional<Shape> list(std::string_view name, std::size_t index);
  Shape required_list(std::string_view name, std::size_t index);
  // For an attribute that cannot change the result.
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
};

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

}  // namespace ingot::onnx
