// The matrix product, in float32, int8 and int16. product_shader.cpp chooses its shaders.
#pragma once

#include <optional>
#include <string_view>

#include "compiler/ir/graph.h"

namespace ingot {
namespace op {

// Multiplies two batches of matrices. Inputs: a [..., m, k]; b [..., k, n], or [..., n, k] if
// `b_is_transposed`; optionally a bias [n]; and after the bias, optionally a residual that is
// shaped like the result and is added to it. The result is [..., m, n], and the leading axes
// broadcast.
struct Matmul {
  bool b_is_transposed = false;
  Activation activation;
  std::optional<IntegerArithmetic> integer;  // Set for an int8 or int16 product.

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

// Multiplies `a` by `b` as numpy.matmul does, and adds `bias` unless it is null. `options` can
// transpose `b`, fuse an activation or select int8 arithmetic.
Value matmul(Value a, Value b, Value bias = nullptr, op::Matmul options = {});

// Multiplies int8 operands whose zero points are zero, and returns the raw int32 accumulators.
Value wide_matmul(Value a, Value b, Value bias = nullptr, bool b_is_transposed = false);

// Returns whether a matmul or convolution with the arithmetic `integer` takes these types.
bool can_multiply(Value x, Value weights, const std::optional<IntegerArithmetic>& integer);
// Returns `bias`, which may be null, as the vector that a product of `type` with `outputs` output
// channels takes. Throws unless it and the scales in `integer` fit that product.
Value checked_bias(Value bias, Type type, const std::optional<IntegerArithmetic>& integer,
                   std::int64_t outputs);

}  // namespace ingot
