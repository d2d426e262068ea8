// The int8 softmax, which takes its exponentials from a table.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "compiler/ir/graph.h"

namespace ingot {
namespace op {

// Computes the softmax along the last axis. Inputs: the int8 values, and a table of exponentials.
struct IntegerSoftmax {
  IntegerArithmetic integer;

  static constexpr std::string_view kName = "integer_softmax";
  Attributes attributes() const;
  bool has_valid_type(const Node& node) const;
  void lower(Lowering& to, const Node& node) const;
  std::optional<InputAxes> parallel_axes(const ResultAxis& result) const;
  bool operator==(const IntegerSoftmax&) const = default;
};

}  // namespace op

// Builds the softmax of the int8 `x` along `axis`. `powers` has 256 entries: entry d is the
// fixed-point exponential of an element that is d below the maximum. See
// kernels/softmax/softmax.fbs.
Value integer_softmax(Value x, std::int64_t axis, const std::vector<std::int32_t>& powers,
                      IntegerArithmetic integer);

}  // namespace ingot
