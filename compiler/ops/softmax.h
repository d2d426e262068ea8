// The float32 softmax and log-softmax along one axis.
#pragma once

#include <optional>
#include <string_view>

#include "compiler/ir/graph.h"

namespace ingot {
namespace op {

// Computes the softmax of its input along `axis`, or the logarithm of that if `log` is set.
struct Softmax {
  std::size_t axis;
  bool log = false;

  static constexpr std::string_view kName = "softmax";
  Attributes attributes() const;
  bool has_valid_type(const Node& node) const;
  void lower(Lowering& to, const Node& node) const;
  std::optional<InputAxes> parallel_axes(const ResultAxis& result) const;
  Value before_transpose(const Transposed& input) const;
  Value to_integer(const Node& node, const IntegerResult& result) const;
  bool operator==(const Softmax&) const = default;
};

}  // namespace op

Value softmax(Value x, std::int64_t axis, bool log = false);

}  // namespace ingot
