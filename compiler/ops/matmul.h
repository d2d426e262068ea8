// The matrix product, in float32 and int8. product_shader.cpp chooses its shaders.
#pragma once

#include <optional>
#include <string_view>

#include "compiler/ir/graph.h"

namespace ingot {
namespace op {

// Inputs: a [..., m, k]; b [..., k, n], or [..., n, k] if transposed; optionally a bias [n], and
// after that a residual shaped like the result.
struct Matmul {
  bool b_is_transposed = false;
  Activation activation;
  std::optional<IntegerArithmetic> integer;

  static constexpr std::string_view kName = "matmul";
  Attributes attributes() const;
  bool has_valid_type(const Node& node) const;
  void lower(Lowering& to, const Node& node) const;
  std::optional<std::size_t> weight_channel_axis() const;
  std::optional<InputAxes> parallel_axes(const ResultAxis& result) const;
  Value to_integer(const Node& node, const IntegerResult& result) const;
  bool operator==(const Matmul&) const = default;
};

}  // namespace op

// As numpy.matmul, but for what `options` add. The bias may be null.
Value matmul(Value a, Value b, Value bias = nullptr, op::Matmul options = {});

// The int32 sums of int8 operands with no zero points.
Value wide_matmul(Value a, Value b, Value bias = nullptr, bool b_is_transposed = false);

// Throws unless the bias, which may be null, and the scales suit a product with so many outputs.
void check_bias_and_scales(Value bias, const std::optional<IntegerArithmetic>& integer,
                           std::int64_t outputs);

}  // namespace ingot
