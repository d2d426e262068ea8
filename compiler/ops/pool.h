// Max and average pooling of images.
#pragma once

#include <optional>
#include <string_view>

#include "compiler/ir/graph.h"

namespace ingot {
namespace op {

// Takes the maximum (fn::kMax) or the mean (fn::kMean) of each window of an image
// [batch, rows, columns, channels]. For an int8 mean, `Rounding::kTwice` selects TensorFlow Lite's
// integer division, which applies no scale.
struct Pool {
  Function function;
  Window window;
  bool counts_padding = false;  // Whether a mean's divisor includes the padded positions.
  Activation activation;
  std::optional<IntegerArithmetic> integer;

  static constexpr std::string_view kName = "pool";
  Attributes attributes() const;
  bool has_valid_type(const Node& node) const;
  void lower(Lowering& to, const Node& node) const;
  std::size_t picked_inputs(const Node& node) const;
  std::optional<InputAxes> parallel_axes(const ResultAxis& result) const;
  Value to_integer(const Node& node, const IntegerResult& result) const;
  bool note_use(const Node& node, std::size_t input, InputUse& use) const;
  bool operator==(const Pool&) const = default;
};

}  // namespace op

// Builds a pooling of the images `x`. With `rounds_up` (ONNX's ceil_mode), the last window may
// extend past the end padding, as long as it starts before that padding.
Value pool(Value x, op::Pool pool, bool rounds_up = false);

}  // namespace ingot
