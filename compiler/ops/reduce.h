// Reductions over neighbouring axes: sums, means, products, extremes and their positions.
#pragma once

#include <optional>
#include <string_view>

#include "compiler/ir/graph.h"
#include "compiler/ir/shapes.h"

namespace ingot {
namespace op {

// Reduces the axes from `first` to before `end`, each to an extent of one.
struct Reduce {
  Function function;
  std::size_t first;
  std::size_t end;
  bool last_of_ties = false;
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

Value reduce(const Function& function, Value x, const AxisList& axes, bool keeps_axes);

// `function` is fn::kArgMin or fn::kArgMax. The result is int64.
Value find_extreme(const Function& function, Value x, std::int64_t axis, bool keeps_axis,
                   bool last_of_ties = false);

// `function` is fn::kSum or fn::kMean.
Value integer_reduce(const Function& function, Value x, const AxisList& axes, bool keeps_axes,
                     IntegerArithmetic integer);

}  // namespace ingot
