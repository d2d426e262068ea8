// Looks elements or rows up in a table by their indices.
#pragma once

#include <optional>
#include <string_view>

#include "compiler/ir/graph.h"

namespace ingot {
namespace op {

// Inputs: table, indices. Each look-up indexes `depth` axes of the table from `axis` on. The first
// `batch_axes` axes are common to the table and the indices.
struct Gather {
  std::size_t axis = 0;
  std::size_t batch_axes = 0;
  std::size_t depth = 1;
  bool per_element = false;
  bool wraps = true;

  static constexpr std::string_view kName = "gather";
  Attributes attributes() const;
  bool has_valid_type(const Node& node) const;
  void lower(Lowering& to, const Node& node) const;
  std::size_t picked_inputs(const Node& node) const;
  std::optional<InputAxes> parallel_axes(const ResultAxis& result) const;
  Value before_transpose(const Transposed& input) const;
  bool note_use(const Node& node, std::size_t input, InputUse& use) const;
  bool operator==(const Gather&) const = default;
};

}  // namespace op

// With `wraps`, a negative index counts from the end.
Value gather(Value table, Value indices, std::int64_t axis, std::int64_t batch_axes = 0,
             bool wraps = true);

// The same integers, as int64. One that is negative or above `most` ends the run, as a bad index.
Value checked_up_to(Value x, std::int64_t most);

// The last axis of `indices` holds coordinates.
Value gather_nd(Value table, Value indices, std::int64_t batch_axes = 0, bool wraps = true);

Value gather_elements(Value table, Value indices, std::int64_t axis);

// `on` where a new axis of `depth` positions meets the index, and `off` elsewhere.
Value one_hot(Value indices, std::int64_t depth, std::int64_t axis, Value off, Value on);

// The positions on one axis, in the order given.
Value pick(Value x, std::size_t axis, const Shape& positions);

}  // namespace ingot
