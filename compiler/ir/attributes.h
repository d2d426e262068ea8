// The attributes that several operations share, and the printed form of any attribute.
#pragma once

#include <array>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "host/error.h"
#include "host/tensor.h"

namespace ingot {

// How much an operation's float results may differ between machines.
enum class Precision : std::uint8_t {
  kMoves,   // Not at all, because the operation only copies bits.
  kExact,   // Only in the sign of a zero, in NaN payloads and in subnormals.
  kRounds,  // By rounding errors.
};

// An elementwise or reducing function. `name` is its name in the kernel catalogue.
struct Function {
  std::string_view name;
  Precision precision = Precision::kRounds;
  bool gives_bool = false;
  bool is_reversible = false;  // For a cast: whether casting back gives the same values.

  bool operator==(const Function&) const = default;
};

// A clamp, such as a ReLU, that is fused into the operation before it. The bounds are in the units
// of that operation's output elements, so they are quantised values if the output is int8.
struct Activation {
  float min = -std::numeric_limits<float>::infinity();
  float max = std::numeric_limits<float>::infinity();

  bool operator==(const Activation&) const = default;
};

// The integer parameters of a quantised operation: the zero points to subtract from its one or two
// operands, and the requantisation that turns its accumulators into int8 or int16.
struct IntegerArithmetic {
  // See kernels/math/requantize.fbs. kOnce is how TensorFlow Lite scales the 64-bit sums of int16
  // layers.
  enum class Rounding : std::uint8_t { kTwice, kHalfEven, kOnce };

  std::int32_t input_zero_point = 0;
  std::int32_t weight_zero_point = 0;
  std::int32_t output_zero_point = 0;
  // The requantisation factors: one for the whole tensor, or one for each output channel. A matmul
  // with no scales outputs its raw int32 accumulators.
  std::vector<double> scales;
  Rounding rounding = Rounding::kTwice;
  // For a mean, the number of elements averaged. Each scale is divided by `divisor` after it has
  // been converted to the kernel's fixed-point form.
  std::int64_t divisor = 1;

  bool operator==(const IntegerArithmetic&) const = default;
};

// How a convolution or pooling window moves along one axis. `taps` is the window's size, and
// `before` and `after` are the padding at the two ends of the axis.
struct Sweep {
  std::int64_t taps = 1;
  std::int64_t stride = 1;
  std::int64_t dilation = 1;
  std::int64_t before = 0;
  std::int64_t after = 0;
  // Set if the padding is "same" with a stride, and so would differ for another extent. It says
  // where an odd element of padding goes.
  enum class Same : std::uint8_t { kNo, kExtraAfter, kExtraBefore };
  Same same = Same::kNo;

  std::int64_t span() const { return (taps - 1) * dilation + 1; }
  bool operator==(const Sweep&) const = default;
};

// A two-dimensional window: the vertical sweep first, and then the horizontal one.
using Window = std::array<Sweep, 2>;

// One attribute of an operation, as the graph printer shows it. A flag that is off, an activation
// that clamps nothing and absent integer arithmetic all have empty text, which the printer omits.
struct Attribute {
  // NOLINTBEGIN(google-explicit-constructor)
  Attribute(const Function& function) : text(function.name) {}
  Attribute(const Activation& activation);
  Attribute(const IntegerArithmetic& integer);
  Attribute(const std::optional<IntegerArithmetic>& integer);
  Attribute(const Window& window);
  // NOLINTEND(google-explicit-constructor)
  Attribute(std::string_view name, bool is_on) : text(is_on ? name : "") {}
  Attribute(std::string_view name, std::integral auto number)
      : text(fmt::format("{}={}", name, number)) {}
  Attribute(std::string_view name, const Shape& numbers)
      : text(fmt::format("{}={}", name, to_string(numbers))) {}

  std::string text;
};
using Attributes = std::vector<Attribute>;

}  // namespace ingot
