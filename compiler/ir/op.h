// The interface of an operation: what the graph, the passes and lowering may ask of it.
//
// An operation is a plain struct in compiler/ops/. It holds its attributes, and has `kName`,
// `operator==` and `has_valid_type`. It may define any other function of `Op::Interface`, and gets
// the default for the rest. It does not inherit, so that it stays an aggregate and importers can
// write `op::Matmul{.b_is_transposed = true}`. `Op` holds any such struct by value.
#pragma once

#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "base/expect.h"
#include "compiler/ir/attributes.h"

namespace ingot {

struct Node;
using Value = const Node*;
using Values = std::vector<Value>;

// For each input of a node, one of its axes or none.
using InputAxes = std::vector<std::optional<std::size_t>>;

// The arguments of the functions below. Each header explains its question in full.
class Lowering;        // compiler/program/lowering.h
class ResultAxis;      // compiler/ir/parallel_axes.h
class Transposed;      // compiler/ops/transpose.h
struct InputUse;       // compiler/ir/input_use.h
struct IntegerResult;  // compiler/ops/integer_result.h
struct Source;         // compiler/ir/source.h

class Op {
 public:
  class Interface;

  template <typename Kind>
    requires requires { Kind::kName; }
  Op(Kind kind)  // NOLINT(google-explicit-constructor)
      : self_(std::make_shared<const Holder<Kind>>(std::move(kind))) {}

  // The struct, or null if the operation is of another kind.
  template <typename Kind>
  const Kind* as() const;
  const Interface* operator->() const { return self_.get(); }
  bool operator==(const Op& other) const;

 private:
  template <typename Kind>
  class Holder;

  std::shared_ptr<const Interface> self_;
};

class Op::Interface {
 public:
  explicit Interface(const std::string_view& kind_name) : name(kind_name) {}
  Interface(const Interface&) = delete;
  Interface& operator=(const Interface&) = delete;
  virtual ~Interface() = default;

  // The struct's `kName`. Its address identifies the kind of operation.
  const std::string_view& name;
  virtual bool equals(const Op& other) const = 0;
  virtual Attributes attributes() const { return {}; }
  // Whether the node's element type and shape follow from those of its inputs.
  virtual bool has_valid_type(const Node& node) const = 0;
  // Appends the steps that compute the node. An operation that passes always replace has none.
  virtual void lower(Lowering& /*to*/, const Node& /*node*/) const { expect(false); }

  // `Graph::add` asks the next four of every node.

  // A cheaper value that is equal to the node, or null. A rule here must never make a plan worse.
  virtual Value simplify(const Node& /*node*/) const { return nullptr; }
  // Whether a node whose inputs are all constants should become a constant itself.
  virtual bool is_worth_folding(const Node& /*node*/) const { return true; }
  // A hash of the attributes. It is needed only if many such nodes read one value.
  virtual std::size_t hash() const { return 0; }
  // The size of any large tables among the attributes, which count against the graph's allowance.
  virtual std::size_t table_entries() const { return 0; }

  // Passes and analyses ask the rest.

  // The function that the operation applies to each element, or null.
  virtual const Function* elementwise_function() const { return nullptr; }
  // A struct with a member `activation` can absorb a clamp that follows it. For any other, the
  // first of these gives null and the second must not be called.
  virtual const Activation* fused_activation() const = 0;
  virtual Op with_activation(Activation activation) const = 0;
  // For a product whose second input is its weights: their axis of output channels, counted from
  // the end, where the last axis is 1.
  virtual std::optional<std::size_t> weight_channel_axis() const { return std::nullopt; }
  // An operation may only pick elements, as a slice or a max pooling does. Any non-decreasing
  // function, such as quantisation, can then be applied before it instead of after. This gives the
  // number of leading inputs that it picks from, or zero if it computes new numbers.
  virtual std::size_t picked_inputs(const Node& /*node*/) const { return 0; }
  // The input axes that match an axis of the result, if each position on it is computed alone.
  virtual std::optional<InputAxes> parallel_axes(const ResultAxis& /*result*/) const {
    return std::nullopt;
  }
  // Rewrites operation(transpose(x)) as transpose(operation(x)), or gives null.
  virtual Value before_transpose(const Transposed& /*input*/) const { return nullptr; }
  // Rewrites a float node between dequantisations and a quantisation as integer nodes, or gives
  // null.
  virtual Value to_integer(const Node& /*node*/, const IntegerResult& /*result*/) const {
    return nullptr;
  }
  // If the first input holds the same elements as the result, this changes `source` from a
  // description of the result to one of that input, and returns true.
  virtual bool trace_source(const Node& /*node*/, Source& /*source*/) const { return false; }
  // Records what the node expects of an input's values, such as indices within a table. Returns
  // whether the result holds those values too, so that its readers must also be asked.
  virtual bool note_use(const Node& node, std::size_t input, InputUse& /*use*/) const {
    return input < picked_inputs(node);
  }
};

// Calls the struct's function of this name if it has one, and otherwise the default. A function
// with the right name and the wrong parameters does not compile.
#define INGOT_ASK(function, ...)                 \
  if constexpr (requires { &Kind::function; }) { \
    return kind.function(__VA_ARGS__);           \
  } else {                                       \
    return Interface::function(__VA_ARGS__);     \
  }

template <typename Kind>
class Op::Holder final : public Interface {
 public:
  explicit Holder(Kind own) : Interface(Kind::kName), kind(std::move(own)) {}

  bool equals(const Op& other) const override {
    return other.as<Kind>() != nullptr && *other.as<Kind>() == kind;
  }
  bool has_valid_type(const Node& node) const override { return kind.has_valid_type(node); }
  const Activation* fused_activation() const override {
    if constexpr (requires { kind.activation; }) return &kind.activation;
    return nullptr;
  }
  Op with_activation([[maybe_unused]] Activation activation) const override {
    Kind changed = kind;
    if constexpr (requires { kind.activation; }) changed.activation = activation;
    return changed;
  }

  // clang-format off
  Attributes attributes() const override { INGOT_ASK(attributes, ) }
  void lower(Lowering& to, const Node& node) const override { INGOT_ASK(lower, to, node) }
  Value simplify(const Node& node) const override { INGOT_ASK(simplify, node) }
  bool is_worth_folding(const Node& node) const override { INGOT_ASK(is_worth_folding, node) }
  std::size_t hash() const override { INGOT_ASK(hash, ) }
  std::size_t table_entries() const override { INGOT_ASK(table_entries, ) }
  const Function* elementwise_function() const override { INGOT_ASK(elementwise_function, ) }
  std::optional<std::size_t> weight_channel_axis() const override { INGOT_ASK(weight_channel_axis, ) }
  std::size_t picked_inputs(const Node& node) const override { INGOT_ASK(picked_inputs, node) }
  std::optional<InputAxes> parallel_axes(const ResultAxis& result) const override { INGOT_ASK(parallel_axes, result) }
  Value before_transpose(const Transposed& input) const override { INGOT_ASK(before_transpose, input) }
  Value to_integer(const Node& node, const IntegerResult& result) const override { INGOT_ASK(to_integer, node, result) }
  bool trace_source(const Node& node, Source& source) const override { INGOT_ASK(trace_source, node, source) }
  bool note_use(const Node& node, std::size_t input, InputUse& use) const override { INGOT_ASK(note_use, node, input, use) }  // clang-format on

  Kind kind;
};

#undef INGOT_ASK

template <typename Kind>
const Kind* Op::as() const {
  return &self_->name == &Kind::kName ? &static_cast<const Holder<Kind>&>(*self_).kind : nullptr;
}

inline bool Op::operator==(const Op& other) const { return self_->equals(other); }

}  // namespace ingot
