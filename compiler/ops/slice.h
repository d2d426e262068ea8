// The strided slice, and the builders that are based on it: splitting, broadcasting and tiling.
#pragma once

#include <optional>
#include <string_view>

#include "compiler/ir/graph.h"

namespace ingot {
namespace op {

// On each axis, position i of the result is position `starts[axis] + i * steps[axis]` of the input.
// A step of zero broadcasts, and a negative step reverses.
struct Slice {
  Shape starts;
  Shape steps;

  static constexpr std::string_view kName = "slice";
  Attributes attributes() const;
  bool has_valid_type(const Node& node) const;
  void lower(Lowering& to, const Node& node) const;
  Value simplify(const Node& node) const;
  bool is_worth_folding(const Node& node) const;
  std::size_t hash() const;
  std::size_t picked_inputs(const Node& node) const;
  std::optional<InputAxes> parallel_axes(const ResultAxis& result) const;
  Value before_transpose(const Transposed& input) const;
  bool operator==(const Slice&) const = default;
};

}  // namespace op

// Takes `count` positions of `x` along `axis`, beginning at `start` and `step` apart.
Value slice(Value x, std::size_t axis, std::int64_t start, std::int64_t count,
            std::int64_t step = 1);

// Slices `axis` as Python's x[start:stop:step] does, including negative and out-of-range bounds.
Value slice_between(Value x, std::size_t axis, std::int64_t start, std::int64_t stop,
                    std::int64_t step);

// Cuts `x` along `axis` into consecutive parts with the extents `sizes`.
Values split(Value x, std::int64_t axis, const Shape& sizes);

Value broadcast_to(Value x, const Shape& shape);

// Repeats the whole of `x` `repeats[axis]` times along each axis, as numpy.tile does.
Value tile(Value x, const Shape& repeats);

}  // namespace ingot
