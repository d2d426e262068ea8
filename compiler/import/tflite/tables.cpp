#include "compiler/import/tflite/tables.h"

#include <algorithm>
#include <cmath>

#include "compiler/graph/fixed_point.h"
#include "kernels/common/requantize.h"

namespace ingot::tflite {
namespace {

// Halves go away from zero, and NaN is the lowest.
std::int64_t rounded(float x) { return std::lround(x > -1e6F ? std::min(x, 1e6F) : -1e6F); }

// A factor with the 15 fraction bits that hard swish works in.
FixedPoint short_factor(float factor) {
  const FixedPoint fixed = FixedPoint::of(factor);
  return {std::min((fixed.multiplier >> 15) + 1, 2 * INT16_MAX) >> 1, fixed.shift};
}

std::int32_t multiply_short_fraction(std::int32_t x, std::int32_t m) {
  return (x * m + (1 << 14)) >> 15;
}

std::int32_t shift_left_to_short(std::int32_t x, std::int32_t bits) {
  return static_cast<std::int32_t>(
      std::clamp<std::int64_t>(std::int64_t{x} << bits, INT16_MIN, INT16_MAX));
}

std::int32_t to_fraction(double x) {
  return static_cast<std::int32_t>(std::llround(std::ldexp(x, 31)));
}

// exp(x) with 31 fraction bits, for an x from -32 to 0 with 26. The rest of x within a quarter goes
// through a Taylor series around -1/8, and each higher bit is one more factor.
std::int32_t fixed_exponential(std::int32_t x) {
  if (x == 0) return INT32_MAX;
  constexpr std::int32_t kQuarter = 1 << 24;
  const std::int32_t rest = (x & (kQuarter - 1)) - kQuarter;
  const std::int32_t d = rest * 32 + to_fraction(1.0 / 8);
  const std::int32_t square = multiply_fraction(d, d);
  const std::int32_t cube = multiply_fraction(square, d);
  const std::int32_t higher = shift_right_rounded(multiply_fraction(square, square), 2) + cube;
  const std::int32_t series =
      d + shift_right_rounded(multiply_fraction(higher, to_fraction(1.0 / 3)) + square, 1);
  const std::int32_t centre = to_fraction(std::exp(-1.0 / 8));
  std::int32_t result = centre + multiply_fraction(centre, series);
  for (int bit = 0; bit < 7; ++bit) {
    if (((rest - x) & (kQuarter << bit)) != 0)
      result = multiply_fraction(result, to_fraction(std::exp(-std::ldexp(0.25, bit))));
  }
  return result;
}

}  // namespace

std::int32_t scale_by(std::int32_t x, double factor) {
  const FixedPoint fixed = FixedPoint::of(std::abs(factor));
  return scale_rounding_twice(x, factor < 0 ? -fixed.multiplier : fixed.multiplier, fixed.shift);
}

Value tabulate(const Call& call, double (*function)(double)) {
  const Scale in = scale_of(call[0]->type);
  const Scale out = scale_of(call.output());
  return look_up(call[0], call.output().element, [&](std::int32_t q) {
    const auto y = static_cast<float>(function(in.scale * static_cast<float>(q - in.zero_point)));
    return rounded(y * (1 / out.scale)) + out.zero_point;
  });
}

Value rescale(const Call& call, double positive, double negative, Activation bounds) {
  const Scale in = scale_of(call[0]->type);
  const Scale out = scale_of(call.output());
  return look_up(call[0], call.output().element, [&](std::int32_t q) {
    const std::int32_t x = q - in.zero_point;
    const std::int64_t y = std::int64_t{scale_by(x, x >= 0 ? positive : negative)} + out.zero_point;
    return std::min(std::max(y, rounded(bounds.min)), rounded(bounds.max));
  });
}

Value quantized_hard_swish(const Call& call) {
  const Scale in = scale_of(call[0]->type);
  const Scale out = scale_of(call.output());
  const float fine_scale = in.scale / 128;
  const FixedPoint to_output = short_factor(fine_scale / out.scale);
  const FixedPoint to_gate = short_factor(fine_scale / (3.0F / 32768));
  require(to_output.shift <= 0, "its output's scale is too small for its input's");
  return look_up(call[0], call.output().element, [&](std::int32_t q) {
    const std::int32_t x = (q - in.zero_point) * 128;
    // The gate is x / 3, held within -1 and 1, and then moved to 0 to 1.
    std::int32_t gate = shift_left_to_short(x, std::max(to_gate.shift - 1, 0));
    gate = multiply_short_fraction(gate, to_gate.multiplier);
    gate = to_gate.shift > 0 ? shift_left_to_short(gate, 1)
                             : shift_right_rounded(gate, -to_gate.shift);
    gate = (gate + (1 << 15)) >> 1;
    const std::int32_t product =
        gate * multiply_short_fraction(x, to_output.multiplier) / (1 << 15);
    return shift_right_rounded(product, -to_output.shift) + out.zero_point;
  });
}

Value rescale_part(Value part, Scale whole) {
  const Scale in = scale_of(part->type);
  const float factor = in.scale * (1 / whole.scale);
  const float offset = static_cast<float>(-(in.zero_point - INT8_MIN)) * factor;
  return look_up(part, part->element(), [&](std::int32_t q) {
    return rounded(static_cast<float>(q - INT8_MIN) * factor + offset) + whole.zero_point;
  });
}

std::vector<std::int32_t> softmax_powers(double factor) {
  require(factor > 0x1p-26, "its scale times beta, {}, is too small", factor);
  // Half the factor is in range of FixedPoint.
  FixedPoint fixed = FixedPoint::of(std::min(factor * 0x1p26, double{INT32_MAX} - 1) / 2);
  ++fixed.shift;
  const auto radius = static_cast<std::int32_t>(std::int64_t{31 << 26} >> fixed.shift);
  std::vector<std::int32_t> powers(256);
  for (std::int32_t below = 0; below <= std::min(radius, 255); ++below) {
    powers[static_cast<std::size_t>(below)] =
        fixed_exponential(scale_rounding_twice(-below, fixed.multiplier, fixed.shift));
  }
  return powers;
}

}  // namespace ingot::tflite
