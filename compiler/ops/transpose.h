// The transpose, and `Transposed`, which helps other operations to swap places with a transpose.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "compiler/ir/graph.h"
#include "compiler/ir/shapes.h"

namespace ingot {
namespace op {

// Permutes the axes of its input: axis i of the result is axis `order[i]` of the input.
struct Transpose {
  std::vector<std::size_t> order;

  static constexpr std::string_view kName = "transpose";
  Attributes attributes() const;
  bool has_valid_type(const Node& node) const;
  void lower(Lowering& to, const Node& node) const;
  Value simplify(const Node& node) const;
  std::size_t picked_inputs(const Node& node) const;
  std::optional<InputAxes> parallel_axes(const ResultAxis& result) const;
  bool trace_source(const Node& node, Source& source) const;
  bool operator==(const Transpose&) const = default;
};

}  // namespace op

// Both overloads permute the axes of `x`. An `AxisList` is checked and may hold negative axes,
// while an `AxisOrder` must already be a valid permutation.
Value transpose(Value x, const AxisList& order);
Value transpose(Value x, const AxisOrder& order);
Value swap_last_axes(Value x);

// The argument of `before_transpose`: a node, and a transpose that the node reads. The node's
// operation rebuilds itself on the transpose's input, `source`, with its axes renumbered. The
// transpose is then applied to the new result instead.
class Transposed {
 public:
  Transposed(Value reader, Value transposed);

  // Reorders `list`, which has an entry for each axis of `node`, to match the axes of `source`.
  Shape untransposed(const Shape& list) const;
  // Adds transpose(op(inputs)) to the graph, as the replacement for `node`.
  Value rebuild(Op op, Values inputs) const;
  // Calls `rebuild` with the inverse transpose applied to every input of `node`. Returns null if
  // any input would need a new transpose node, which would cost a copy.
  Value rebuild_with_all_inputs(Op op) const;
  // Calls `rebuild_with_all_inputs` with the node's own elementwise operation. Returns null if the
  // transposed input is broadcast.
  Value rebuild_elementwise() const;

  Value node;
  // `order` is the transpose's permutation, and `source` is the transpose's input.
  AxisOrder order;
  Value source;
};

}  // namespace ingot
