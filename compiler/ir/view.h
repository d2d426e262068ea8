// The view operation, and the builders that change a tensor's shape or quantisation without moving
// any data.
#pragma once

#include <optional>
#include <string_view>

#include "compiler/ir/graph.h"
#include "compiler/ir/shapes.h"

namespace ingot {
namespace op {

// Reinterprets its input's bytes with another shape or quantisation. It lowers to no step.
struct View {
  static constexpr std::string_view kName = "view";
  bool has_valid_type(const Node& node) const;
  Value simplify(const Node& node) const;
  std::size_t picked_inputs(const Node& node) const;
  bool trace_source(const Node& node, Source& source) const;
  bool operator==(const View&) const = default;
};

}  // namespace op

// Returns `x` with a new shape. One extent may be -1, and is then inferred from the element count.
Value reshape(Value x, Shape shape);

Value squeeze(Value x, const AxisList& axes);

// Inserts axes of extent 1. `axes` gives their positions in the result.
Value unsqueeze(Value x, const AxisList& axes);

Value with_quantization(Value x, std::optional<Quantization> quantization);

// Returns a view of the node's first input that has the node's type. It replaces a node that turns
// out to move no data, such as a slice of a whole tensor.
Value as_view(const Node& node);

}  // namespace ingot
