// The interface of an operation: the questions that the graph, the passes and lowering may ask it.
//
// An operation is a plain struct in compiler/ops/ that holds its attributes. It must define
// `kName`, `operator==` and `has_valid_type`. It may also define any other function of
// `Op::Interface`, and gets the default for those that it omits. The struct has no base class, so
// that it stays an aggregate and importers can write `op::Matmul{.b_is_transposed = true}`. `Op` is
// a type-erased wrapper that holds any such struct by value.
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

// One entry for each input of a node: an axis of that input, or none.
using InputAxes = std::vector<std::optional<std::size_t>>;

// Argument types of the functions in `Op::Interface`. The header named beside each explains it.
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

  // Returns the wrapped struct, or null if the operation is not a `Kind`.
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

  // Refers to the struct's `kName`, whose address identifies the kind of operation.
  const std::string_view& name;
  virtual bool equals(const Op& other) const = 0;
  virtual Attributes attributes() const { return {}; }
  // Returns whether the node's element type and shape are consistent with those of its inputs.
  virtual bool has_valid_type(const Node& node) const = 0;
  // Appends the steps that compute the node. An operation that a pass always replaces before
  // lowering need not define this.
  virtual void lower(Lowering& /*to*/, const Node& /*node*/) const { expect(false); }

  // `Graph::add` uses the next five functions whenever a node is added.

  // Returns the value to use in place of `reader`, a new node that reads this operation's result,
  // or null. A tensor with bounded axes applies their rules in this way.
  virtual Value rebuild_reader(const Node& /*reader*/) const { return nullptr; }
  // Returns a cheaper value that equals the node's result, or null. Simplifications are applied
  // unconditionally, so they must never make a plan worse.
  virtual Value simplify(const Node& /*node*/) const { return nullptr; }
  // Returns whether a node whose inputs are all constants should be folded into a constant.
  virtual bool is_worth_folding(const Node& /*node*/) const { return true; }
  // Returns a hash of the attributes, which speeds up the search for an equal node. An operation
  // needs one only if many nodes of its kind may read the same value.
  virtual std::size_t hash() const { return 0; }
  // Returns the number of entries in any large tables among the attributes. They count against the
  // graph's allowance.
  virtual std::size_t table_entries() const { return 0; }

  // Passes and analyses use the remaining functions.

  // Returns the function that the operation applies to each element, or null if there is none.
  virtual const Function* elementwise_function() const { return nullptr; }
  // An operation whose struct has a member `activation` can absorb a clamp that follows it. For any
  // other operation, `fused_activation` returns null and `with_activation` must not be called.
  virtual const Activation* fused_activation() const = 0;
  virtual Op with_activation(Activation activation) const = 0;
  // For a matmul or convolution, whose second input is its weights, returns the weights' output
  // channel axis. The axis is counted from the end, and the last axis is 1.
  virtual std::optional<std::size_t> weight_channel_axis() const { return std::nullopt; }
  // Some operations, such as a slice or a max pooling, only pick elements from their inputs. Any
  // non-decreasing function, such as quantisation, can then be applied before the operation instead
  // of after it. Returns the number of leading inputs that the operation picks from, or zero if it
  // computes new values.
  virtual std::size_t picked_inputs(const Node& /*node*/) const { return 0; }
  // If each position along the result axis `result.axis` is computed independently, returns the
  // matching axis of each input. compiler/ir/parallel_axes.h has the exact definition.
  virtual std::optional<InputAxes> parallel_axes(const ResultAxis& /*result*/) const {
    return std::nullopt;
  }
  // Rewrites operation(transpose(x)) as transpose(operation(x)). Returns null if it cannot.
  virtual Value before_transpose(const Transposed& /*input*/) const { return nullptr; }
  // Given a float node whose inputs are dequantised and whose result is quantised, builds integer
  // nodes that compute the quantised result directly. Returns null if it cannot.
  virtual Value to_integer(const Node& /*node*/, const IntegerResult& /*result*/) const {
    return nullptr;
  }
  // `source` says how to recover a tensor of the model from the node's result. If the first input
  // holds the same elements, updates `source` to recover it from that input, and returns true.
  virtual bool trace_source(const Node& /*node*/, Source& /*source*/) const { return false; }
  // Records in `use` what the node expects of the values of its input number `input`, for example
  // that they index a table. Returns whether those values pass through to the result, in which case
  // the result's readers must be asked too.
  virtual bool note_use(const Node& node, std::size_t input, InputUse& /*use*/) const {
    return input < picked_inputs(node);
  }
};

// Calls the struct's member `function` if the struct defines one, and otherwise the default in
// `Interface`. A member with the right name but the wrong parameters is a compile error.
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
  Value rebuild_reader(const Node& reader) const override { INGOT_ASK(rebuild_reader, reader) }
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
