// The operations that delimit a repeat, which is a loop or, with at most one turn, a branch.
//
// A repeat is no subgraph. Its body is simply every node that depends on its `Turn`, up to its
// `EndOfTurn`, so the passes rewrite a body as they do any other nodes. This loop halves x while it
// exceeds 1:
//
//   %1 = turn(count, flag)
//   %2 = carried(%1, x)
//   %3 = mul(%2, 0.5)
//   %4 = less(1, %3)
//   %5 = end_of_turn(%1, %4, %2, %3)
//   %6 = final(%5, %2)
//
// compiler/ops/repeating.h builds these nodes, and compiler/program/repeats.h lowers them.
#pragma once

#include "compiler/ir/graph.h"

namespace ingot::op {

// The int32 number of the current turn, from 0. Inputs: the int32 most turns that the model asks
// for, a bool that says whether the first turn runs, and the `Turn` of any enclosing repeat.
struct Turn {
  std::size_t id;  // Keeps two repeats with equal inputs apart.
  std::int64_t most;

  static constexpr std::string_view kName = "turn";
  Attributes attributes() const { return {{"most", most}}; }
  static bool has_valid_type(const Node& node) { return node.has_type(Type::kInt32, {}); }
  static bool is_worth_folding(const Node& /*node*/) { return false; }
  std::size_t hash() const { return id; }
  bool operator==(const Turn&) const = default;
};

// A value that one turn hands to the next, as a turn finds it. Inputs: the `Turn`, and what the
// value starts from.
struct Carried {
  enum class Start : std::uint8_t {
    kCopy,
    kFill,      // Every element starts as the one element of the second input.
    kBlank,     // There is no second input. Only the first of some alternative branches has this.
    kContinue,  // The value takes over the memory of the second input, an earlier branch's `Final`.
  };
  std::size_t id;
  Start start;

  static constexpr std::string_view kName = "carried";
  static bool has_valid_type(const Node& node) { return node.inputs[0]->is<Turn>(); }
  bool operator==(const Carried&) const = default;
};

// Inputs: the `Turn`, a bool that says whether another turn follows, `pairs` pairs of a `Carried`
// and its next value, and then the checks of the body.
struct EndOfTurn {
  std::size_t pairs;

  static constexpr std::string_view kName = "end_of_turn";
  static constexpr std::size_t kFirstPair = 2;
  bool has_valid_type(const Node& node) const {
    for (std::size_t i = kFirstPair; i < kFirstPair + 2 * pairs; i += 2) {
      if (!node.inputs[i]->is<Carried>() ||
          !node.inputs[i + 1]->has_type(node.inputs[i]->element(), node.inputs[i]->shape()))
        return false;
    }
    return true;
  }
  bool operator==(const EndOfTurn&) const = default;
};

// A carried value after the last turn. Inputs: the `EndOfTurn` and the `Carried`.
struct Final {
  static constexpr std::string_view kName = "final";
  static bool has_valid_type(const Node& node) { return node.type == node.inputs[1]->type; }
  bool operator==(const Final&) const = default;
};

}  // namespace ingot::op
