// TensorFlow Lite's int8 log-softmax.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "compiler/ir/graph.h"

namespace ingot {
namespace op {

// Along the last axis. Inputs: int8 values, a table of powers, a table of their exponents.
struct IntegerLogSoftmax {
  static constexpr std::string_view kName = "integer_log_softmax";
  bool has_valid_type(const Node& node) const;
  void lower(Lowering& to, const Node& node) const;
  std::optional<InputAxes> parallel_axes(const ResultAxis& result) const;
  bool operator==(const IntegerLogSoftmax&) const = default;
};

}  // namespace op

// Along the last axis, in 16ths below 127. The second table is described there too.
Value integer_log_softmax(Value x, const std::vector<std::int32_t>& powers,
                          const std::vector<std::int32_t>& exponents);

}  // namespace ingot
