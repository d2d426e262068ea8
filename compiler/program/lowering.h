// The context in which an operation's `lower` appends its steps to a program.
#pragma once

#include <functional>
#include <map>

#include "compiler/ir/graph.h"
#include "compiler/program/program.h"
#include "format/write.h"
#include "host/target.h"
#include "kernels/entry/variant.h"

namespace ingot {

using Operands = std::vector<std::optional<Access>>;

class Lowering {
 public:
  explicit Lowering(const Target& target, const LowerOptions& options = {})
      : target_(target), options_(options) {
    program_.threads = options.threads;
    program_.step_cost = target.step_cost;
  }

  // Appends a node's steps. Its inputs must be constants or have been lowered.
  void lower(const Node& node);

  const Target& target() const { return target_; }
  const LowerOptions& options() const { return options_; }
  Program& program() { return program_; }
  // The row of a family's table that will run on the target. If there is none, the result wants
  // plain weights and no scratch, as the portable kernel does.
  template <typename Problem, std::size_t kRows>
  Variant<Problem> variant_in(const Variants<Problem, kRows>& table) const {
    const std::size_t row = find_variant(table, target_.features);
    return row < kRows ? table[row] : Variant<Problem>();
  }

  // Where a value is. The first call for a node makes its buffer.
  Access access(Value value);
  Operands inputs_of(const Node& node);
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

}  // namespace ingot
