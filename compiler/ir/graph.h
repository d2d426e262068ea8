// The one graph that both importers build and every pass rewrites.
//
// A node is immutable and has one result, so a pointer to it serves as that value. Its shape is
// known from the moment it is added. A node whose inputs are constants is evaluated at once by the
// portable kernels, and one equal to an earlier node is that node; so shape arithmetic vanishes
// during import, and no operator is implemented twice.
#pragma once

#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <unordered_map>
#include <vector>

#include "compiler/ir/limits.h"
#include "compiler/ir/op.h"
#include "compiler/ir/source.h"
#include "compiler/ir/tensor_type.h"

namespace ingot {

class Graph;

struct Node {
  Graph* graph;
  std::size_t id;    // Larger than its inputs'.
  std::string name;  // Of the model's node that it came from.
  Op op;
  Values inputs;
  TensorType type;
  std::shared_ptr<const Bytes> data;  // Set for a constant.

  template <typename Kind>
  const Kind* as() const {
    return op.as<Kind>();
  }
  template <typename Kind>
  bool is() const {
    return as<Kind>() != nullptr;
  }
  // Whether the node applies this function to each element.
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

  // A copy of a constant. Throws for any other node.
  Tensor tensor() const;
};

namespace op {

// An input of the plan, or its state as a run finds it.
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
  // For an output that stands for strings: the one for each of its numbers.
  std::vector<std::string> labels;
};

// A tensor that one run leaves for the next.
struct GraphState {
  std::string name;
  Value value;    // As a run finds it.
  Value next;     // As the run leaves it.
  Bytes initial;  // After a reset; empty for zeros.
};

class Graph {
 public:
  // Computes the bytes of a node whose inputs are all constants. The compiler's is `evaluate`.
  using Evaluator = std::shared_ptr<const Bytes> (*)(const Node& node);

  explicit Graph(Evaluator evaluator, limits::Allowance allowance = {})
      : evaluator_(evaluator), allowance_(allowance) {}
  // Nodes point back at their graph.
  Graph(const Graph&) = delete;
  Graph& operator=(const Graph&) = delete;

  limits::Allowance& allowance() { return allowance_; }

  // Names the nodes that are added from now on.
  void set_name(std::string_view name);

  Value add_input(std::string name, TensorType type, std::string alias = {});
  void add_output(std::string name, Value value, std::string alias = {},
                  std::vector<std::string> labels = {});
  // It stays as it is, unless `set_next` gives it a new value of its type and shape.
  Value add_state(std::string name, TensorType type, Bytes initial = {});
  void set_next(Value state, Value next);
  // Makes state of the input and the output at these positions. It starts as a real zero.
  void feed_back(std::size_t output, std::size_t input);
  Value add_constant(Tensor tensor, std::optional<Quantization> quantization = {});
  // Trusts its arguments. The builders in compiler/ops/ check the inputs and infer the type.
  Value add(Op op, Values inputs, TensorType type);

  // Notes that a computed value is a tensor of the model, unless it is one already. That lasts
  // through rewrites, as long as some value holds the elements.
  void set_source(Value value, Source source);
  const Source* source_of(Value value) const;

  const std::vector<GraphPort>& inputs() const { return inputs_; }
  const std::vector<GraphPort>& outputs() const { return outputs_; }
  const std::vector<GraphState>& states() const { return states_; }
  // How many nodes were added, dead ones too.
  std::size_t size() const { return nodes_.size(); }
  // With those that nothing needs.
  const std::deque<Node>& all_nodes() const { return nodes_; }
  // The inputs and all that the outputs depend on, in this run or a later one. Each comes after its
  // own inputs.
  Values live_nodes() const;

  // Builds the graph again from its live nodes, in order. Each is added with its rebuilt inputs and
  // then shown to `rule`, which returns a value of the same type to use in its place, or null.
  // Earlier values become invalid.
  void rewrite(const std::function<Value(Value)>& rule);
  // During a rewrite: whether only one input or output of the old graph refers to this value.
  bool has_one_use(Value value) const;
  // Frees every node, and the weights that nothing else holds.
  void clear();

 private:
  Value intern_constant(std::shared_ptr<const Bytes> data, TensorType type);
  Value fold(Node node);
  void mark_source(Value value, std::shared_ptr<const Source> source);
  Value append(Op op, Values inputs, TensorType type, std::shared_ptr<const Bytes> data = {});

  Evaluator evaluator_;
  limits::Allowance allowance_;
  std::string name_;
  std::deque<Node> nodes_;
  std::vector<GraphPort> inputs_;
  std::vector<GraphPort> outputs_;
  std::vector<GraphState> states_;
  std::uint64_t operands_ = 0;  // Since the last rewrite began.
  // Candidates for reuse: operations by a hash, and small constants by their bytes.
  struct Folded {
    Op op;
    Values inputs;
    Value result;
  };
  std::unordered_multimap<std::size_t, Value> computed_;
  std::unordered_multimap<std::size_t, Folded> folded_;
  std::multimap<Bytes, Value> by_bytes_;
  // For each node, by its id.
  struct Notes {
    std::size_t uses = 0;
    std::shared_ptr<const Source> source;
  };
  std::vector<Notes> notes_;
};

}  // namespace ingot
