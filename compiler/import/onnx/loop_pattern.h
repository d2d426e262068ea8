// Recognising what a Loop computes, without running it.
//
// The loop becomes one term, `Loop(count, condition, initial values..., the body's outputs...)`.
// In it, whatever is the same in every turn is a value of the graph. `$0`, `$1`, ... are the body's
// inputs, and `$$0`, ... those of a loop within. A loop within is `Loop.K(...)` for its output K,
// and a branch that depends on the data is `If(condition, if true, if false)`. Attributes that
// matter follow the operator, as in `ReduceSum.keepdims=0(x, 0)`, and `axes` is always an operand.
// Exporters list the carried values in any order, so here those that start empty come last.
//
// A pattern is such a term with these in it:
//
//   name        any term, and the same one wherever the name stands again
//   name:P      the same, if it matches P
//   2           a constant of one element with this value
//   _           an operand that is left out
//   (P | Q)     the first that matches
#pragma once

#include <deque>

#include "compiler/import/onnx/operators.h"

namespace ingot::onnx {

struct Term {
  std::string op;
  std::vector<const Term*> operands;
  Value value = nullptr;

  bool operator==(const Term&) const = default;
};

// The terms that a pattern's names stood for.
class Bindings : public std::map<std::string_view, const Term*> {
 public:
  // Null unless the name stands for the same value in every turn.
  Value value(std::string_view name) const {
    const auto found = find(name);
    return found != end() ? found->second->value : nullptr;
  }
};

class LoopTerm {
 public:
  LoopTerm(const Call& loop, const Subgraph& body);

  // The names point into the pattern.
  std::optional<Bindings> match(std::string_view pattern) const;

 private:
  const Term* intern(Term term);
  const Term* of_loop(const NodeDefinition& loop, const Subgraph& body,
                      std::optional<std::size_t> output);
  const Term* of_branch(const NodeDefinition& node, std::size_t output);
  const Term* of_node(const NodeDefinition& node, std::size_t output);
  const Term* of_tensor(const std::string& name);
  void enter(const Subgraph& subgraph);

  Context& context_;
  Graph& graph_;
  std::map<std::string, std::pair<const NodeDefinition*, std::size_t>> producers_;
  std::map<std::string, const Term*> by_name_;
  std::deque<Term> terms_;
  std::string input_mark_;
  std::size_t node_count_ = 0;
  const Term* root_ = nullptr;  // Null for a loop that no pattern can match.
};

}  // namespace ingot::onnx
