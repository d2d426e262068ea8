// Reductions: sums, means, products, minima, maxima, and the positions of minima and maxima.
#pragma once

#include <optional>
#include <string_view>

#include "compiler/ir/graph.h"
#include "compiler/ir/shapes.h"

namespace ingot {
namespace op {

// Reduces the adjacent axes [first, end) of its input with `function`. Each keeps an extent of 1.
struct Reduce {
  Function function;
  std::size_t first;
  std::size_t end;
  bool last_of_ties = false;  // Whether argmin and argmax give the last of equal elements.
  std::optional<IntegerArithmetic> integer;

  static constexpr std::string_view kName = "reduce";
  Attributes attributes() const;
  bool has_valid_type(const Node& node) const;
  void lower(Lowering& to, const Node& node) const;
  std::optional<InputAxes> parallel_axes(const ResultAxis& result) const;
  Value before_transpose(const Transposed& input) const;
  Value to_integer(const Node& node, const IntegerResult& result) const;
  bool operator==(const Reduce&) const = default;
};

}  // namespace op

// Reduces `x` over `axes` with fn::kSum, kMean, kProd, kMin or kMax. If `keeps_axes` is set, the
// reduced axes stay in the result with an extent of 1.
Value reduce(const Function& function, Value x, const AxisList& axes, bool keeps_axes);

// Returns the int64 position of the minimum (fn::kArgMin) or the maximum (fn::kArgMax) along
// `axis`. Among equal elements the first wins, unless `last_of_ties` is set.
Value find_extreme(const Function& function, Value x, std::int64_t axis, bool keeps_axis,
                   bool last_of_ties = false);

// Reduces the int8 or int16 `x` over `axes` with fn::kSum or fn::kMean, and requantises the int32
// sums to that type as `integer` says.
Value integer_reduce(const Function& function, Value x, const AxisList& axes, bool keeps_axes,
                     IntegerArithmetic integer);

}  // namespace ingot
