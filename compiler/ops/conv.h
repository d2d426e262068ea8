// The convolution of images, in float32 and int8. conv_shader.cpp chooses its shaders.
#pragma once

#include <optional>
#include <string_view>

#include "compiler/ir/graph.h"

namespace ingot {
namespace op {

// Inputs: an image [batch, rows, columns, channels]; weights [outputs, tap rows, tap columns,
// channels of a group]; optionally a bias [outputs], and a residual as for Matmul.
struct Conv {
  Window window;
  std::int64_t groups = 1;
  Activation activation;
  std::optional<IntegerArithmetic> integer;
  // Then the window sweeps the result, and spreads each input over its taps. This too is
  // provisional, until `expand_transposed_convolutions`.
  bool is_transposed = false;

  static constexpr std::string_view kName = "conv";
  Attributes attributes() const;
  bool has_valid_type(const Node& node) const;
  void lower(Lowering& to, const Node& node) const;
  bool is_worth_folding(const Node& node) const;
  std::optional<std::size_t> weight_channel_axis() const;
  std::optional<InputAxes> parallel_axes(const ResultAxis& result) const;
  Value to_integer(const Node& node, const IntegerResult& result) const;
  bool operator==(const Conv&) const = default;
};

}  // namespace op

// The weights are [outputs, tap rows, tap columns, inputs of a group], and give the window its
// taps. The bias may be null.
Value convolve(Value x, Value weights, Value bias, op::Conv conv);

// The same operands, for a result of `rows` x `columns` that starts `before` into the full one.
Value convolve_transposed(Value x, Value weights, Value bias, op::Conv conv, std::int64_t rows,
                          std::int64_t columns);

}  // namespace ingot
