// Formats activations, integer arithmetic and windows for the graph printer.
#include "compiler/ir/attributes.h"

#include <optional>

namespace ingot {

Attribute::Attribute(const Activation& activation) {
  if (activation != Activation{})
    text = fmt::format("clamp=[{}, {}]", activation.min, activation.max);
}

Attribute::Attribute(const IntegerArithmetic& integer)
    : text(fmt::format(
          "zero_points={},{},{} scales={} rounding={}", integer.input_zero_point,
          integer.weight_zero_point, integer.output_zero_point, integer.scales.size(),
          integer.rounding == IntegerArithmetic::Rounding::kTwice ? "twice" : "half_even")) {}

Attribute::Attribute(const std::optional<IntegerArithmetic>& integer)
    : text(integer ? Attribute(*integer).text : "") {}

Attribute::Attribute(const Window& window) {
  const auto& [rows, columns] = window;
  text = fmt::format("window={}x{}", rows.taps, columns.taps);
  if (rows.stride != 1 || columns.stride != 1)
    text += fmt::format(" stride={}x{}", rows.stride, columns.stride);
  if (rows.dilation != 1 || columns.dilation != 1)
    text += fmt::format(" dilation={}x{}", rows.dilation, columns.dilation);
  if (const Shape padding{rows.before, rows.after, columns.before, columns.after};
      padding != Shape(4))
    text += fmt::format(" padding={}", to_string(padding));
}

}  // namespace ingot
