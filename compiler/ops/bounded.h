// Tensors with bounded axes, whose extents are known only at run time.
//
// Such a tensor is an ordinary one of the largest shape, its capacity, wrapped in `op::Bound`. Its
// true elements are the first ones along each axis, and the rest is padding of any value. When a
// builder adds a node that reads it, length_rules.cpp builds that node on the plain tensors, masks
// the padding where it would count, and wraps the result. Only importers see these wrappers: no
// node reads one, so they are all dead by the first pass.
#pragma once

#include "compiler/ops/size.h"

namespace ingot {
namespace op {

struct Bound {
  Sizes sizes;  // One for each axis.

  static constexpr std::string_view kName = "bound";
  static bool has_valid_type(const Node& node) { return node.type == node.inputs[0]->type; }
  static bool is_worth_folding(const Node& /*node*/) { return false; }
  static Value rebuild_reader(const Node& reader);
  bool operator==(const Bound&) const = default;
};

}  // namespace op

inline bool is_bounded(Value x) { return x != nullptr && x->is<op::Bound>(); }
// Returns the tensor at its capacity, padding included.
inline Value plain(Value x) { return is_bounded(x) ? x->inputs[0] : x; }
// Returns the true extents of any tensor.
Sizes extents_of(Value x);

// Returns the first `extents` elements of the plain tensor `x`, which must have that many.
Value bounded(Value x, Sizes extents);
// Returns the capacity that `bounded` gives to an axis of this extent.
std::int64_t capacity_for(const Size& extent);

// Returns the int32 tensor 0, 1, 2, ... of `count` elements. A long one takes little flash.
Value counting(Graph& graph, std::int64_t count);
// Returns `plain(x)` with the scalar `fill` in the padding of the axes from `first` to before
// `end`.
Value masked(Value x, Value fill, std::size_t first = 0, std::size_t end = SIZE_MAX);

// Returns a plain tensor that starts with the true elements of `x`, densely in row-major order.
Value packed(Value x);
// The reverse: reads a tensor of the given `extents` from the first elements of the plain `x`.
Value unpacked(Value x, const Sizes& extents);

// Returns the bounded int32 positions of the true elements of the bool `x`, within its capacity.
Value true_positions(Value x);

}  // namespace ingot
