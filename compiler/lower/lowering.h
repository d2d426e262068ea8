// What the operations' lowerings share. Each is an overload of `lower_op`, in a file of its
// subject.
#pragma once

#include <functional>
#include <map>

#include "compiler/emit/serialize.h"
#include "compiler/graph/graph.h"
#include "compiler/lower/program.h"
#include "compiler/target.h"

namespace ingot {

using Operands = std::vector<std::optional<Access>>;

class Lowering {
 public:
  explicit Lowering(const Target& target, const LowerOptions& options = {})
      : target_(target), options_(options) {
    program_.threads = options.threads;
  }

  // Appends a node's steps. Its inputs must be constants or have been lowered.
  void lower(const Node& node);

  const Target& target() const { return target_; }
  const LowerOptions& options() const { return options_; }
  Program& program() { return program_; }

  // Where a value is. The first call for a node makes its buffer.
  Access access(Value value);
  void set_access(Value value, Access access) { accesses_[value] = access; }
  Access add_constant(Type type, Bytes bytes);
  template <typename T>
  Access add_constant(const std::vector<T>& values) {
    return add_constant(type_of<T>(), to_bytes(values));
  }
  // A constant that is made from `source` and the numbers in `recipe` alone. The steps of an
  // unrolled loop share it.
  Access derive_constant(Value source, Shape recipe, const std::function<Bytes()>& make);
  // The step works on so many items, and `rows` may be null.
  void add_scratch(Step& step, Rows* rows, std::uint32_t items,
                   const std::function<std::uint64_t(std::uint32_t items)>& bytes_for);

  // Appends a step that writes the node's buffer, or else `output`.
  Step& add_step(const Node& node, const Kernel& kernel, Bytes params, Operands inputs,
                 Precision precision, std::optional<Access> output = {});

 private:
  const Target& target_;
  LowerOptions options_;
  Program program_;
  std::map<Value, Access> accesses_;
  std::map<std::pair<Value, Shape>, Access> derived_;
};

// For `Step::edges`. Of many values it keeps some that are evenly spaced.
std::shared_ptr<const Edges> edges_at(std::span<const double> values = {}, std::size_t inputs = 1);

// Every count in a graph fits, because tensors are limited to 2 GiB.
constexpr std::uint32_t narrow(std::int64_t count) { return static_cast<std::uint32_t>(count); }

// lower_movement.cpp
void lower_op(Lowering& to, const Node& node, const op::Transpose& op);
void lower_op(Lowering& to, const Node& node, const op::Slice& op);
void lower_op(Lowering& to, const Node& node, const op::Concat& op);
void lower_op(Lowering& to, const Node& node, const op::Pad& op);
// lower_arithmetic.cpp
void lower_op(Lowering& to, const Node& node, const op::Elementwise& op);
void lower_op(Lowering& to, const Node& node, const op::Chain& op);
void lower_op(Lowering& to, const Node& node, const op::Reduce& op);
void lower_op(Lowering& to, const Node& node, const op::Scan& op);
void lower_op(Lowering& to, const Node& node, const op::TopK& op);
void lower_op(Lowering& to, const Node& node, const op::Gates& op);
void lower_op(Lowering& to, const Node& node, const op::Softmax& op);
void lower_op(Lowering& to, const Node& node, const op::IntegerElementwise& op);
void lower_op(Lowering& to, const Node& node, const op::IntegerSoftmax& op);
void lower_op(Lowering& to, const Node& node, const op::Couple& op);
// lower_forest.cpp
void lower_op(Lowering& to, const Node& node, const op::Forest& op);
// lower_integer.cpp
void lower_op(Lowering& to, const Node& node, const op::IntegerGates& op);
void lower_op(Lowering& to, const Node& node, const op::IntegerLogSoftmax& op);
// lower_lookup.cpp
void lower_op(Lowering& to, const Node& node, const op::Lookup& op);
void lower_op(Lowering& to, const Node& node, const op::Gather& op);
void lower_op(Lowering& to, const Node& node, const op::Bags& op);
void lower_op(Lowering& to, const Node& node, const op::Scatter& op);
void lower_op(Lowering& to, const Node& node, const op::Bucketize& op);
// lower_matmul.cpp
void lower_op(Lowering& to, const Node& node, const op::Matmul& op);
// lower_conv.cpp
void lower_op(Lowering& to, const Node& node, const op::Conv& op);
// lower_image.cpp
void lower_op(Lowering& to, const Node& node, const op::Pool& op);
void lower_op(Lowering& to, const Node& node, const op::Resize& op);

}  // namespace ingot
