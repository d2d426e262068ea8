// Recognises what a Loop computes by pattern matching, without running it.
//
// The loop is converted to one expression tree, called a term:
// `Loop(count, condition, initial values..., the body's outputs...)`.
// Anything that is the same in every iteration appears in the term as a value of the graph. `$0`,
// `$1`, ... are the body's inputs, and `$$0`, `$$1`, ... are the inputs of a nested loop's body.
// Output K of a nested loop is written `Loop.K(...)`, and a data-dependent branch is written
// `If(condition, if true, if false)`. Attributes with non-default values follow the operator's
// name, as in `ReduceSum.keepdims=0(x, 0)`, but `axes` always appears as an operand. Exporters list
// the loop-carried values in any order, so the term moves those that start empty to the end.
//
// A pattern is a term that may also contain these forms:
//
//   name        matches any term, which must be the same wherever `name` appears again
//   name:P      matches like `name`, but only if the term also matches the pattern P
//   2           matches a one-element constant with this value
//   _           matches an omitted operand
//   (P | Q)     matches P if possible, and otherwise Q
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

// The result of a match, which maps each name in the pattern to the term that it matched.
class Bindings : public std::map<std::string_view, const Term*> {
 public:
  // Returns the graph value that `name` matched, or null if `name` is unbound or its term changes
  // between iterations.
  Value value(std::string_view name) const {
    const auto found = find(name);
    return found != end() ? found->second->value : nullptr;
  }
};

class LoopTerm {
 public:
  LoopTerm(const Call& loop, const Subgraph& body);

  // Returns the bindings if the loop matches `pattern`. Their keys are views into `pattern`, which
  // must outlive them.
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
  // Null if the loop could not be converted, so that no pattern matches.
  const Term* root_ = nullptr;
};

}  // namespace ingot::onnx
