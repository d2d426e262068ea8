// Computes the look-up tables of quantised TFLite functions with the reference kernels' arithmetic.
#include "compiler/import/tflite/tables.h"

#include <algorithm>
#include <cmath>

#include "compiler/import/tflite/int16.h"
#include "compiler/program/fixed_point.h"
#include "kernels/math/fixed_math.h"

namespace ingot::tflite {
namespace {

// Rounds `x` to the nearest integer, with halves away from zero, and clamps it to one million in
// magnitude. NaN gives the lowest value.
std::int64_t rounded(float x) { return std::llround(x > -1e6F ? std::min(x, 1e6F) : -1e6F); }

FixedPoint signed_factor(double factor) {
  const FixedPoint fixed = FixedPoint::of(std::abs(factor));
  return {factor < 0 ? -fixed.multiplier : fixed.multiplier, fixed.shift};
}

// Converts `factor` to fixed point with a multiplier of 15 fraction bits, as hard swish needs.
FixedPoint short_factor(float factor) {
  const FixedPoint fixed = FixedPoint::of(factor);
  return {std::min((fixed.multiplier >> 15) + 1, 2 * INT16_MAX) >> 1, fixed.shift};
}

// Returns the softmax exponents -d * `factor` for d = 0, 1, 2, ..., with 26 fraction bits. The list
// ends at d = 255, or earlier where the reference kernels treat the exponential as zero.
std::vector<std::int32_t> exponents_within_reach(double factor) {
  require(factor > 0x1p-26, "its scale times beta, {}, is too small", factor);
  // The scaled factor may exceed `FixedPoint`'s range, so half of it is converted and the shift is
  // then increased by one.
  FixedPoint fixed = FixedPoint::of(std::min(factor * 0x1p26, double{INT32_MAX} - 1) / 2);
  ++fixed.shift;
  const auto radius = static_cast<std::int32_t>(std::int64_t{31 << 26} >> fixed.shift);
  std::vector<std::int32_t> exponents;
  for (std::int32_t below = 0; below <= std::min(radius, 255); ++below)
    exponents.push_back(scale_rounding_twice(-below, fixed.multiplier, fixed.shift));
  return exponents;
}

}  // namespace

std::int32_t scale_by(std::int32_t x, double factor) {
  const FixedPoint fixed = signed_factor(factor);
  return scale_rounding_twice(x, fixed.multiplier, fixed.shift);
}

Scale output_scale(const Call& call) {
  if (call.output().element != Type::kInt32) return scale_of(call.output());
  return call.file().scale_of_int32(call.definition().outputs()->Get(0));
}

Value tabulate(const Call& call, double (*function)(double)) {
  if (call.output().element == Type::kInt16)
    return tabulate_int16(call[0], scale_of(call.output()), function);
  const Scale in = scale_of(call[0]->type);
  const Scale out = scale_of(call.output());
  return look_up(call[0], call.output().element, [&](std::int32_t q) {
    const auto y = static_cast<float>(function(in.scale * static_cast<float>(q - in.zero_point)));
    return rounded(y * (1 / out.scale)) + out.zero_point;
  });
}

Value rescale(const Call& call, double positive, double negative, Activation bounds) {
  const Scale in = scale_of(call[0]->type);
  const Scale out = output_scale(call);
  if (element_bytes(call[0]->element()) != 1 || element_bytes(call.output().element) != 1) {
    const op::Rescale how{.input_zero_point = in.zero_point,
                          .output_zero_point = out.zero_point,
                          .factor = signed_factor(positive),
                          .negative_factor = signed_factor(negative),
                          .bounds = bounds};
    // No kernel goes from int8 to int32, but int16 holds every int8.
    const bool needs_two =
        call[0]->element() == Type::kInt8 && call.output().element == Type::kInt32;
    return ingot::rescale(needs_two ? ingot::rescale(call[0], Type::kInt16, {}) : call[0],
                          call.output().element, how);
  }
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
    // The gate is x / 3, clamped to [-1, 1] and then mapped linearly to [0, 1].
    std::int32_t gate = fixed::shift_left_saturated<15>(x, std::max(to_gate.shift - 1, 0));
    gate = fixed::multiply<15>(gate, to_gate.multiplier);
    gate = to_gate.shift > 0 ? fixed::shift_left_saturated<15>(gate, 1)
                             : shift_right_rounded(gate, -to_gate.shift);
    gate = (gate + (1 << 15)) >> 1;
    const std::int32_t product = gate * fixed::multiply<15>(x, to_output.multiplier) / (1 << 15);
    return shift_right_rounded(product, -to_output.shift) + out.zero_point;
  });
}

// The reference kernel fails on a negative input. This table gives the lowest output value instead,
// which is also what quantising NaN gives.
Value quantized_reciprocal_root(const Call& call) {
  if (call.output().element == Type::kInt16) {
    const Scale out = scale_of(call.output());
    return tabulate_int16(call[0], out, [&](double x) -> double {
      return x > 0 ? 1 / std::sqrt(static_cast<float>(x)) : INT16_MAX * out.scale;
    });
  }
  constexpr int kFractionBits = 20;
  const Scale in = scale_of(call[0]->type);
  const Scale out = scale_of(call.output());
  const FixedPoint factor = FixedPoint::of(1.0 / (std::sqrt(in.scale) * out.scale));
  return look_up(call[0], call.output().element, [&](std::int32_t q) -> std::int64_t {
    if (q <= in.zero_point) return q == in.zero_point ? INT8_MAX : INT8_MIN;
    const fixed::Factor root = fixed::reciprocal_root(q - in.zero_point);
    const std::int32_t y = scale_rounding_twice(1, root.multiplier, root.shift + kFractionBits);
    return std::int64_t{scale_rounding_twice(y, factor.multiplier, factor.shift - kFractionBits)} +
           out.zero_point;
  });
}

Value comparable(Value x) {
  const Scale in = scale_of(x->type);
  require(in.scale < 1 << 14, "its scale {} is too large", in.scale);
  return look_up_wide(
      x, [&](std::int32_t q) { return scale_by((q - in.zero_point) * 256, in.scale); });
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
  std::vector<std::int32_t> powers = exponents_within_reach(factor);
  for (std::int32_t& entry : powers) entry = fixed::exponential<31>(entry, 5);
  powers.resize(256, 0);
  return powers;
}

std::vector<std::int32_t> softmax_exponents(double factor) {
  std::vector<std::int32_t> exponents = exponents_within_reach(factor);
  exponents.resize(256, INT32_MIN);
  return exponents;
}

}  // namespace ingot::tflite
