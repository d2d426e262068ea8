// The transpose, and the helper with which other operations move in front of one.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "compiler/ir/graph.h"
#include "compiler/ir/shapes.h"

namespace ingot {
namespace op {

// Axis i of the result is axis `order[i]` of the input.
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

Value transpose(Value x, const AxisList& order);
Value transpose(Value x, const AxisOrder& order);
Value swap_last_axes(Value x);

// A node that reads a transpose, as `Op::before_transpose` sees it. The operation rebuilds itself
// on `source`, with its axes renumbered, and the transpose is applied to its result instead.
class Transposed {
 public:
  Transposed(Value reader, Value transposed);

  // Puts a list with an entry for each axis of the node into the order of the source's axes.
  Shape untransposed(const Shape& list) const;
  // Adds transpose(op(inputs)).
  Value rebuild(Op op, Values inputs) const;
  // The same with every input of the node transposed back. It gives null if that would add a copy.
  Value rebuild_with_all_inputs(Op op) const;
  // The same for an elementwise operation. It gives null if the transposed input is broadcast.
  Value rebuild_elementwise() const;

  Value node;
  // The transpose's order, and its input.
  AxisOrder order;
  Value source;
};

}  // namespace ingot
