// The compiler's graph IR, which both importers build and every pass rewrites.
//
// A node is immutable and has one result, so a pointer to the node (a `Value`) also denotes that
// result. Its shape is known as soon as it is added. `Graph::add` evaluates a node with constant
// inputs immediately, on the portable kernels, and reuses an existing node instead of adding an
// equal one. As a result, shape arithmetic disappears during import, and constant folding needs no
// second implementation of any operator.
#pragma once

#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include <memory_resource>
#include "compiler/ir/control_flow.h"
#include "compiler/ir/limits.h"
#include "compiler/ir/op.h"
#include "compiler/ir/source.h"
#include "compiler/ir/stored_weights.h"
#include "compiler/ir/tensor_type.h"

namespace ingot {

class Graph;

struct Node {
  Graph* graph;
  std::size_t id;    // Always larger than the ids of the node's inputs.
  std::string name;  // The name of the model's node that this node came from.
  Op op;
  Values inputs;
  TensorType type;
  std::shared_ptr<const Bytes> data;  // A constant's bytes. Null for any other node.

  template <typename Kind>
  const Kind* as() const {
    return op.as<Kind>();
  }
  template <typename Kind>
  bool is() const {
    return as<Kind>() != nullptr;
  }
  // Returns whether the node is an elementwise operation that applies `function`.
  bool is(const Function& function) const {
    return op->elementwise_function() != nullptr && *op->elementwise_function() == function;
  }
  bool is_constant() const { return data != nullptr; }

  Type element() const { return type.element; }
  const Shape& shape() const { return type.shape; }
  std::size_t rank() const { return type.shape.size(); }
  std::int64_t count() const { return type.count(); }
  bool has_type(Type other, const Shape& extents) const {
    return element() == other && shape() == extents;
  }

  // Returns a copy of a constant node's value. Throws if the node is not a constant.
  Tensor tensor() const;
};

namespace op {

// An input of the plan, or the value that a state tensor has at the start of a run.
struct Input {
  static constexpr std::string_view kName = "input";
  static bool has_valid_type(const Node& node) { return !node.is_constant(); }
  bool operator==(const Input&) const = default;
};

struct Constant {
  static constexpr std::string_view kName = "constant";
  static bool has_valid_type(const Node& node) {
    return node.is_constant() && node.data->size() == node.type.bytes();
  }
  bool operator==(const Constant&) const = default;
};

}  // namespace op

// An input or output of the model.
struct GraphPort {
  std::string name;
  std::string alias;
  Value value;
  // For an output whose integers represent strings, such as class names: the string for each
  // integer.
  std::vector<std::string> labels;
  // If some axes are bounded, the `lengths` of `fb::Port`.
  std::vector<std::uint8_t> lengths;
  // For a length port, its least and its most. Such ports follow all the others.
  std::optional<std::pair<std::int64_t, std::int64_t>> range;
};

// A state tensor, whose value persists from one run to the next.
struct GraphState {
  std::string name;
  Value value;    // The value at the start of a run.
  Value next;     // The value at the end of the run.
  Bytes initial;  // The contents after a reset. Empty means all zeros.
  // Entry points share the states that have the same key. An empty key matches none.
  std::string key;
};

// What a front end has to tell about the inputs that it made.
struct Remarks {
  std::vector<std::string> notes;               // For the user, one sentence each.
  std::map<std::string, std::string> metadata;  // For firmware and for `ingot run`.
  std::set<std::string> external;               // The inputs that stay in the caller's buffers.
};

class Graph {
 public:
  // A function that computes the bytes of a node whose inputs are all constants. The compiler
  // passes `evaluate` from compiler/program/evaluate.h.
  using Evaluator = std::shared_ptr<const Bytes> (*)(const Node& node);

  explicit Graph(Evaluator evaluator, limits::Allowance allowance = {})
      : evaluator_(evaluator), allowance_(allowance) {}
  // A graph cannot be copied, because its nodes point back at it.
  Graph(const Graph&) = delete;
  Graph& operator=(const Graph&) = delete;

  limits::Allowance& allowance() { return allowance_; }
  StoredWeights& stored_weights() { return stored_weights_; }
  const StoredWeights& stored_weights() const { return stored_weights_; }
  Remarks& remarks() { return remarks_; }
  ControlFlow& control() { return control_; }
  const ControlFlow& control() const { return control_; }

  // Makes the graph one of several entry points. Every state is then live even if no output depends
  // on it. `file` starts the keys of the states that only entry points from the same file share.
  void share_state(std::string file) { file_key_ = std::move(file); }
  bool shares_state() const { return !file_key_.empty(); }

  // Builders use only kernels that all firmware of this plan format has, where they have a choice.
  void limit_format(std::uint32_t newest) {
    newest_format_ = newest;
    control_.policy.is_allowed = newest >= 2;
  }
  bool allows_format(std::uint32_t format) const { return format <= newest_format_; }

  // Sets the name that is given to every node added from now on.
  void set_name(std::string_view name);

  Value add_input(std::string name, TensorType type, std::string alias = {});
  // Adds a value of unknown origin that is no input of the plan. Importers put one in place of the
  // result of a refused node, so that they can go on to check the nodes after it.
  Value add_stand_in(TensorType type) { return append(op::Input{}, {}, std::move(type)); }
  void add_output(std::string name, Value value, std::string alias = {},
                  std::vector<std::string> labels = {});
  // Adds a state tensor and returns its value at the start of a run. The state never changes unless
  // `set_next` gives it a new value, which must have the same element type and shape.
  Value add_state(std::string name, TensorType type, Bytes initial = {}, bool is_shared = false);
  void set_next(Value state, Value next);
  // Replaces output number `output` and input number `input` with one state tensor, so that each
  // run reads what the previous run wrote. The state starts at zero (the zero point, if quantised).
  void feed_back(std::size_t output, std::size_t input);
  Value add_constant(Tensor tensor, std::optional<Quantization> quantization = {});
  // Adds a node, which may be simplified, folded to a constant or replaced by an equal node. The
  // arguments are not checked: the builders in compiler/ops/ check inputs and infer the type.
  Value add(Op op, Values inputs, TensorType type);

  // Records that the computed `value` corresponds to a tensor of the original model, unless it
  // already has such a record. The record survives rewrites as long as some value still holds the
  // tensor's elements.
  void set_source(Value value, Source source);
  const Source* source_of(Value value) const;

  std::vector<GraphPort>& inputs() { return inputs_; }
  std::vector<GraphPort>& outputs() { return outputs_; }
  const std::vector<GraphPort>& inputs() const { return inputs_; }
  const std::vector<GraphPort>& outputs() const { return outputs_; }
  std::vector<GraphState>& states() { return states_; }
  const std::vector<GraphState>& states() const { return states_; }
  // Returns the number of nodes, including dead ones.
  std::size_t size() const { return nodes_.size(); }
  // Returns every node, including dead ones.
  const std::deque<Node>& all_nodes() const { return nodes_; }
  // Returns the graph's inputs and every node that the outputs and the checks depend on, either in
  // this run or, through state, in a later one. The nodes are in topological order.
  Values live_nodes() const;

  // Rebuilds the graph from its live nodes, in order. Each node is added again with its rebuilt
  // inputs and, unless it is an input or a constant, is passed to `rule`. The rule returns a
  // replacement of the same type, or null to keep the node. Every `Value` obtained before the call
  // becomes invalid.
  void rewrite(const std::function<Value(Value)>& rule);
  // Rebuilds the graph with `replacement` in place of `old`, on which it must not depend. As after
  // `rewrite`, every earlier `Value` is invalid.
  void substitute(Value old, Value replacement);
  // Returns whether `value` had at most one use, as a node's input or a graph output, before the
  // current rewrite began. It is meaningful only inside a `rewrite` rule.
  bool has_one_use(Value value) const;
  // Takes over the limits, policies and remarks of `other`, of which this graph will be a version.
  void take_settings(const Graph& other);
  // Frees every node, and with them any weights that nothing outside the graph still shares.
  void clear();

 private:
  void rebuild(const Values& live, const std::function<Value(Value)>& rule, Value old_value,
               Value replacement);
  Value intern_constant(std::shared_ptr<const Bytes> data, TensorType type);
  Value fold(Node node);
  void mark_source(Value value, std::shared_ptr<const Source> source);
  Value append(Op op, Values inputs, TensorType type, std::shared_ptr<const Bytes> data = {});

  Evaluator evaluator_;
  limits::Allowance allowance_;
  StoredWeights stored_weights_;
  ControlFlow control_;
  Remarks remarks_;
  std::string file_key_;
  std::uint32_t newest_format_ = UINT32_MAX;
  std::string name_;
  std::deque<Node> nodes_;
  std::vector<GraphPort> inputs_;
  std::vector<GraphPort> outputs_;
  std::vector<GraphState> states_;
  std::uint64_t operands_ = 0;  // The part of `Allowance::operands` used since the last rewrite.
  // Tables for reusing existing nodes. Computed and folded operations are found by their hash, and
  // small constants by their bytes.
  struct Folded {
    Op op;
    Values inputs;
    Value result;
  };
  // A hash table frees its entries in no order. Without a block of their own they would scatter the
  // heap, and each pass over a large graph would be slower than the one before.
  std::pmr::monotonic_buffer_resource table_memory_;
  std::pmr::unordered_multimap<std::size_t, Value> computed_{&table_memory_};
  std::unordered_multimap<std::size_t, Folded> folded_;
  std::multimap<Bytes, Value> by_bytes_;
  // Extra facts about a node. `notes_` is indexed by node id.
  struct Notes {
    std::size_t uses = 0;
    std::shared_ptr<const Source> source;
  };
  std::vector<Notes> notes_;
};

}  // namespace ingot
