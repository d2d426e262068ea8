// The concatenation of tensors along one axis.
#pragma once

#include <optional>
#include <string_view>

#include "compiler/ir/graph.h"

namespace ingot {
namespace op {

// Joins its inputs along `axis`. They have the same element type, and the same extents on all other
// axes.
struct Concat {
  std::size_t axis;

  static constexpr std::string_view kName = "concat";
  Attributes attributes() const;
  bool has_valid_type(const Node& node) const;
  void lower(Lowering& to, const Node& node) const;
  Value simplify(const Node& node) const;
  std::size_t picked_inputs(const Node& node) const;
  std::optional<InputAxes> parallel_axes(const ResultAxis& result) const;
  Value before_transpose(const Transposed& input) const;
  bool operator==(const Concat&) const = default;
};

}  // namespace op

// Concatenates `parts` along an existing axis. The result keeps their quantisation only if they all
// have the same per-tensor one.
Value concat(Values parts, std::int64_t axis);

// Joins `parts`, which have equal shapes, along a new axis at position `axis` of the result.
Value stack(Values parts, std::int64_t axis);

}  // namespace ingot
