// TensorFlow Lite's int8 log-softmax.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "compiler/ir/graph.h"

namespace ingot {
namespace op {

// Computes the log-softmax along the last axis. Inputs: the int8 values, a table of exponentials
// (`powers`), and a table of their exponents.
struct IntegerLogSoftmax {
  static constexpr std::string_view kName = "integer_log_softmax";
  bool has_valid_type(const Node& node) const;
  void lower(Lowering& to, const Node& node) const;
  std::optional<InputAxes> parallel_axes(const ResultAxis& result) const;
  bool operator==(const IntegerLogSoftmax&) const = default;
};

}  // namespace op

// Builds the log-softmax of `x` along its last axis. The result is int8 with scale 1/16 and zero
// point 127. Both tables have 256 entries, which kernels/softmax/softmax.fbs describes.
Value integer_log_softmax(Value x, const std::vector<std::int32_t>& powers,
                          const std::vector<std::int32_t>& exponents);

}  // namespace ingot
