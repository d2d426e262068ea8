// Two-dimensional convolution of channels-last images, in float32, int8 and int16. conv_shader.cpp
// chooses its shaders.
#pragma once

#include <optional>
#include <string_view>

#include "compiler/ir/graph.h"

namespace ingot {
namespace op {

// Convolves images with filters. Inputs: an image [batch, rows, columns, channels]; weights
// [output channels, kernel rows, kernel columns, input channels per group]; optionally a bias
// [output channels]; and after the bias, optionally a residual that is shaped like the result and
// is added to it.
struct Conv {
  Window window;
  std::int64_t groups = 1;
  Activation activation;
  std::optional<IntegerArithmetic> integer;  // Set for an int8 or int16 convolution.
  // Whether this is a transposed convolution, in which `window` moves over the result and each
  // input pixel is spread over the window's taps. Such a node cannot be lowered, so the pass
  // `expand_transposed_convolutions` replaces it.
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

// Builds a convolution of `x`. `weights` is
// [output channels, kernel rows, kernel columns, input channels per group], and its shape sets the
// size of `conv.window`. `bias` may be null.
Value convolve(Value x, Value weights, Value bias, op::Conv conv);

// Builds a transposed convolution, with operands laid out as for `convolve`. The result is a `rows`
// x `columns` crop of the full output, starting at each sweep's `before` padding.
Value convolve_transposed(Value x, Value weights, Value bias, op::Conv conv, std::int64_t rows,
                          std::int64_t columns);

}  // namespace ingot
