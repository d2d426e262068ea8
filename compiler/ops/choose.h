// The choice between two whole tensors, by one bool.
#pragma once

#include <string_view>

#include "compiler/ir/graph.h"

namespace ingot {
namespace op {

// Gives its second input if its first is true, and otherwise its third. Unlike a select, it is one
// plain copy.
struct Choose {
  static constexpr std::string_view kName = "choose";
  static bool has_valid_type(const Node& node);
  static void lower(Lowering& to, const Node& node);
  bool operator==(const Choose&) const = default;
};

}  // namespace op

// The two tensors must have the same element type and shape.
Value choose(Value condition, Value if_true, Value if_false);

}  // namespace ingot
