// Max and average pooling of images.
#pragma once

#include <optional>
#include <string_view>

#include "compiler/ir/graph.h"

namespace ingot {
namespace op {

// The maximum or the mean under a window. For a mean, Rounding::kTwice stands for TensorFlow Lite's
// integer division, which has no scale.
struct Pool {
  Function function;
  Window window;
  bool counts_padding = false;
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

// With `rounds_up`, a last window may hang over the padding, if it starts before that.
Value pool(Value x, op::Pool pool, bool rounds_up = false);

}  // namespace ingot
