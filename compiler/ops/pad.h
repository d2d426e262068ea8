// Padding. Constant padding is an operation of its own, while edge, mirrored and wrapped padding
// are built from gathers.
#pragma once

#include <optional>
#include <string_view>

#include "compiler/ir/graph.h"

namespace ingot {
namespace op {

// Pads a tensor with a constant. Inputs: the tensor and a scalar fill value. The tensor is placed
// at the offsets `before` within the larger result, and the fill value surrounds it.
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

// Pads each axis of `x` by the amounts in `before` and `after`, filling with the single element of
// `value`. A negative amount crops the axis instead.
Value pad(Value x, const Shape& before, const Shape& after, Value value);

// How padding repeats a tensor's own elements. Padding "a b c" by two at the front adds "a a" with
// `kEdge`, "c b" with `kReflect`, "b a" with `kSymmetric` and "b c" with `kWrap`.
enum class Border : std::uint8_t { kEdge, kReflect, kSymmetric, kWrap };

// Pads each axis of `x` with its own elements, as `border` says. A negative amount crops instead.
Value pad(Value x, const Shape& before, const Shape& after, Border border);

// Takes `count` positions of `x` along `axis`, beginning at `start` and `step` apart, where `step`
// is positive. A position outside `x` gives zero.
Value slice_or_zero(Value x, std::size_t axis, std::int64_t start, std::int64_t count,
                    std::int64_t step = 1);

// Puts `factor` - 1 copies of the single element of `value` between neighbours along `axis`.
Value dilate(Value x, std::size_t axis, std::int64_t factor, Value value);

}  // namespace ingot
