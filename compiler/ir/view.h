// The view, which gives the same bytes another shape or quantisation and takes no step.
#pragma once

#include <optional>
#include <string_view>

#include "compiler/ir/graph.h"
#include "compiler/ir/shapes.h"

namespace ingot {
namespace op {

// The same bytes with another shape or quantisation. It takes no step.
struct View {
  static constexpr std::string_view kName = "view";
  bool has_valid_type(const Node& node) const;
  Value simplify(const Node& node) const;
  std::size_t picked_inputs(const Node& node) const;
  bool trace_source(const Node& node, Source& source) const;
  bool operator==(const View&) const = default;
};

}  // namespace op

// One extent may be -1, for whatever is left.
Value reshape(Value x, Shape shape);

Value squeeze(Value x, const AxisList& axes);

// The axes are the result's.
Value unsqueeze(Value x, const AxisList& axes);

Value with_quantization(Value x, std::optional<Quantization> quantization);

// A view of the node's first input with the node's type, for a node that moves no element.
Value as_view(const Node& node);

}  // namespace ingot
