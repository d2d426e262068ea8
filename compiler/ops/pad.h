// Padding with a constant, and the other kinds of padding, which are gathers.
#pragma once

#include <optional>
#include <string_view>

#include "compiler/ir/graph.h"

namespace ingot {
namespace op {

// Inputs: a tensor, which starts at `before` in the result, and the one element that surrounds it.
struct Pad {
  Shape before;

  static constexpr std::string_view kName = "pad";
  Attributes attributes() const;
  bool has_valid_type(const Node& node) const;
  void lower(Lowering& to, const Node& node) const;
  std::size_t picked_inputs(const Node& node) const;
  std::optional<InputAxes> parallel_axes(const ResultAxis& result) const;
  Value before_transpose(const Transposed& input) const;
  bool operator==(const Pad&) const = default;
};

}  // namespace op

// With the one element of `value`. A negative amount cuts elements off.
Value pad(Value x, const Shape& before, const Shape& after, Value value);

// What lies before a b c: a a, c b, b a, or b c.
enum class Border : std::uint8_t { kEdge, kReflect, kSymmetric, kWrap };

Value pad(Value x, const Shape& before, const Shape& after, Border border);

}  // namespace ingot
