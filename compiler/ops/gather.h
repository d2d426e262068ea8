// Gather, which looks up elements or rows of a table by index, and the builders that are based on
// it.
#pragma once

#include <optional>
#include <string_view>

#include "compiler/ir/graph.h"

namespace ingot {
namespace op {

// Looks up entries of a table. Inputs: the table, and int32 or int64 indices. Each look-up uses
// `depth` coordinates to index the table's axes from `axis` onwards. The first `batch_axes` axes
// are shared by the table and the indices. An index out of range ends the run with an error.
struct Gather {
  std::size_t axis = 0;
  std::size_t batch_axes = 0;
  std::size_t depth = 1;
  // Whether each result element has its own index, instead of one index selecting a whole row.
  bool per_element = false;
  bool wraps = true;  // Whether a negative index counts from the end, instead of being an error.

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

// Replaces `axis` of `table` with the entries that `indices` selects, as numpy.take does. The first
// `batch_axes` axes are shared by both. If `wraps` is set, a negative index counts from the end.
Value gather(Value table, Value indices, std::int64_t axis, std::int64_t batch_axes = 0,
             bool wraps = true);

// Returns the integers of `x` as int64, with a range check at run time. An element that is negative
// or above `most` ends the run with a bad-index error.
Value checked_up_to(Value x, std::int64_t most);

// Gathers as ONNX's GatherND does: the last axis of `indices` holds coordinates into the table's
// first axes after the batch axes.
Value gather_nd(Value table, Value indices, std::int64_t batch_axes = 0, bool wraps = true);

// Gathers as ONNX's GatherElements does: the result has the shape of `indices`, and each index
// replaces that element's own coordinate on `axis`.
Value gather_elements(Value table, Value indices, std::int64_t axis);

// One-hot encodes `indices` along a new axis of extent `depth`, inserted at `axis`. The result is
// `on` where the position along that axis equals the index, and `off` elsewhere.
Value one_hot(Value indices, std::int64_t depth, std::int64_t axis, Value off, Value on);

// Returns the given `positions` of `x` along `axis`, in the order listed. The result is a slice if
// the positions are evenly spaced, copies if they are many and regular, and a gather otherwise.
Value pick(Value x, std::size_t axis, const Shape& positions);

}  // namespace ingot
