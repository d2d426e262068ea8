// The builders of loops and branches, whose nodes compiler/ir/repeats.h describes.
#pragma once

#include <span>

#include "compiler/ir/repeats.h"
#include "compiler/ops/size.h"

namespace ingot {
namespace op {

// Gives its first input unchanged, but inside the repeat whose turn is the second. What is computed
// from it then runs only in that repeat's turns. It lowers to no step.
struct Enter {
  static constexpr std::string_view kName = "enter";
  static bool has_valid_type(const Node& node) { return node.type == node.inputs[0]->type; }
  static void lower(Lowering& to, const Node& node);
  static std::size_t picked_inputs(const Node& /*node*/) { return 1; }
  static Value before_transpose(const Transposed& input);
  bool operator==(const Enter&) const = default;
};

}  // namespace op

// A repeat while it is built. Its body is the nodes that are added until `leave` or its
// destruction.
class Repeating {
 public:
  // A turn runs while fewer than `count` are done and the flag is true, which for the first turn is
  // `flag`. A run fails if it wants more than `most` turns.
  Repeating(const Size& count, Value flag, std::int64_t most);
  // Makes a branch, which runs if the one bool in `condition` is true.
  explicit Repeating(Value condition) : Repeating(1, condition, 1) {}
  Repeating(const Repeating&) = delete;
  Repeating& operator=(const Repeating&) = delete;
  ~Repeating() { leave(); }

  const Size& turn() const { return turn_size_; }
  // Returns the outer value `x` for use in the body.
  Value enter(Value x) const;
  // Adds a plain value that starts as `initial`, and returns it as a turn finds it.
  Value carry(Value initial);
  // Gives a carried value its value for the next turn.
  void set_next(Value carried, Value next);
  // Collects `row` of each turn as position `place` of a tensor of `most` rows, with zeros in the
  // rest. Returns that tensor as a carried value.
  Value collect(Value row, const Size& place);
  void leave();
  // Ends the repeat. `flag`, unless it is null, says whether another turn follows.
  void close(Value flag = nullptr);
  // Returns a carried value as it is after the last turn. The repeat must be closed.
  Value after(Value carried) const;

 private:
  friend Values merge_branches(std::span<Repeating* const> branches,
                               const std::vector<Values>& results);
  Value add_carried(op::Carried::Start start, Value from, TensorType type);

  Graph& graph_;
  Value outer_turn_;
  std::size_t outer_checks_;
  Value turn_;
  Size turn_size_;
  bool has_left_ = false;
  Values pairs_;
  Values checks_;
  Value end_ = nullptr;
};

// Closes `branches`, of which exactly one runs, and returns the `results` of that one. Where their
// shapes differ, a result has bounded axes.
Values merge_branches(std::span<Repeating* const> branches, const std::vector<Values>& results);

// Returns the results of `if_true` or of `if_false`, by the one bool in `condition`.
using BuildBranch = std::function<Values(const Repeating& branch)>;
Values branch_on(Value condition, const BuildBranch& if_true, const BuildBranch& if_false);

}  // namespace ingot
