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

// How far an operation's float results may differ between machines.
enum class Precision : std::uint8_t {
  kMoves,   // Not at all: it copies bits.
  kExact,   // Only in signs of zeros, NaN payloads and subnormals.
  kRounds,  // By rounding errors.
};

// An elementwise or reducing function. The catalogue of kernels knows it by this name.
struct Function {
  std::string_view name;
  Precision precision = Precision::kRounds;
  bool gives_bool = false;

  bool operator==(const Function&) const = default;
};

// A clamp fused into the operation that precedes it, in the units of that one's output elements.
struct Activation {
  float min = -std::numeric_limits<float>::infinity();
  float max = std::numeric_limits<float>::infinity();

  bool operator==(const Activation&) const = default;
};

// The arithmetic of a quantised operation: which zero points come off its one or two operands, and
// how its int32 sums become int8.
struct IntegerArithmetic {
  enum class Rounding : std::uint8_t { kTwice, kHalfEven };  // See kernels/math/requantize.fbs.

  std::int32_t input_zero_point = 0;
  std::int32_t weight_zero_point = 0;
  std::int32_t output_zero_point = 0;
  // One, or one for each output channel. A matmul with none gives its int32 sums as they are.
  std::vector<double> scales;
  Rounding rounding = Rounding::kTwice;
  // A mean's count, by which each scale is divided once it is in the kernel's form.
  std::int64_t divisor = 1;

  bool operator==(const IntegerArithmetic&) const = default;
};

// How a window moves along one axis. `before` and `after` are the padding.
struct Sweep {
  std::int64_t taps = 1;
  std::int64_t stride = 1;
  std::int64_t dilation = 1;
  std::int64_t before = 0;
  std::int64_t after = 0;

  std::int64_t span() const { return (taps - 1) * dilation + 1; }
  bool operator==(const Sweep&) const = default;
};

// Down the rows, then along them.
using Window = std::array<Sweep, 2>;

// One attribute of an operation, as the graph printer shows it. The text is empty, and is left out,
// for a flag that is off and for an activation or integer arithmetic that is absent.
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
