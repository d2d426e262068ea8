// Implements the trigonometric and hyperbolic functions by range reduction and polynomials.
#include "kernels/elementwise/trigonometry.h"

#include <numbers>

#include "kernels/math/float_math.h"

namespace ingot::kernels::elementwise {
namespace {

constexpr float kPi = std::numbers::pi_v<float>;
constexpr float kLn2 = std::numbers::ln2_v<float>;

// An angle as a whole number of quarter turns plus a remainder in radians, from -pi/4 to pi/4.
struct Angle {
  std::uint32_t quarters;
  float rest;
};

// Reduces the non-negative angle `size`, in radians, to quarter turns and a remainder. It uses
// integer arithmetic, which keeps the remainder accurate however large the angle is.
Angle split_angle(float size) {
  if (size < kPi / 4) return {0, size};
  if (!(size < simd::kInfinity)) return {0, std::numeric_limits<float>::quiet_NaN()};
  // The bits of 1 / (2 pi), starting 32 places before the binary point.
  static constexpr std::array<std::uint32_t, 8> kTurnsPerRadian{
      0, 0x28BE'60DB, 0x9391'054A, 0x7F09'D5F4, 0x7D4D'3770, 0x36D8'A566, 0x4F10'E410, 0x7F94'58EA};
  // `size` equals digits * 2^(first - 32). The table's bits before bit `first` therefore contribute
  // only whole turns to the product, and can be skipped.
  const auto bits = static_cast<std::uint32_t>(simd::bits_of(size));
  const std::uint64_t digits = (bits & 0x7F'FFFF) | 0x80'0000;
  const std::uint32_t first = (bits >> 23) - 150 + 32;
  const auto word = [&](std::uint32_t i) {
    const std::uint64_t pair =
        std::uint64_t{kTurnsPerRadian[first / 32 + i]} << 32 | kTurnsPerRadian[first / 32 + i + 1];
    return pair << first % 32 >> 32;
  };
  // The angle modulo one turn, in units of 2^-64 turns.
  const std::uint64_t turns =
      (digits * word(0) << 32) + digits * word(1) + (digits * word(2) >> 32);
  const std::uint64_t quarters = (turns + (std::uint64_t{1} << 61)) >> 62;
  const auto rest = static_cast<std::int64_t>(turns - (quarters << 62));
  return {static_cast<std::uint32_t>(quarters), static_cast<float>(rest) * (kPi * 0x1p-63F)};
}

// Returns the sine of `angle` plus `more` quarter turns. A `more` of 1 gives the cosine.
float sine_of(Angle angle, std::uint32_t more) {
  const std::uint32_t quarters = angle.quarters + more;
  const float r = angle.rest;
  const float size =
      quarters % 2 == 0
          ? r * simd::polynomial(r * r, 1.0F, -1.0F / 6, 1.0F / 120, -1.0F / 5040, 1.0F / 362880)
          : simd::polynomial(r * r, 1.0F, -1.0F / 2, 1.0F / 24, -1.0F / 720, 1.0F / 40320,
                             -1.0F / 3628800);
  return quarters % 4 < 2 ? size : -size;
}

float negated_like(float x, float sign) { return simd::bits_of(sign) < 0 ? -x : x; }

// Returns ln(1 + x). The factor x / (sum - 1) corrects for the rounding error in 1 + x.
float log_of_one_plus(float x) {
  const float sum = 1 + x;
  return sum == 1 || sum == simd::kInfinity ? x : simd::logarithm(sum) * (x / (sum - 1));
}

}  // namespace

float sine(float x) { return negated_like(sine_of(split_angle(simd::absolute(x)), 0), x); }

float cosine(float x) { return sine_of(split_angle(simd::absolute(x)), 1); }

float tangent(float x) {
  const Angle angle = split_angle(simd::absolute(x));
  return negated_like(sine_of(angle, 0) / sine_of(angle, 1), x);
}

float arc_sine(float x) { return arc_tangent(x / simd::square_root((1 - x) * (1 + x))); }

float arc_cosine(float x) { return 2 * arc_tangent(simd::square_root((1 - x) / (1 + x))); }

float arc_tangent(float x) {
  // Subtract the nearest of 0, pi/4 and pi/2 from the angle, so the series has a small argument.
  const float size = simd::absolute(x);
  float base = 0;
  float t = size;
  if (size > std::numbers::sqrt2_v<float> + 1) {
    base = kPi / 2;
    t = -1 / size;
  } else if (size > std::numbers::sqrt2_v<float> - 1) {
    base = kPi / 4;
    t = (size - 1) / (size + 1);
  }
  const float series = simd::polynomial(t * t, 1.0F, -1.0F / 3, 1.0F / 5, -1.0F / 7, 1.0F / 9,
                                        -1.0F / 11, 1.0F / 13, -1.0F / 15, 1.0F / 17);
  return negated_like(base + t * series, x);
}

float hyperbolic_sine(float x) { return simd::hyperbolic_tangent(x) * hyperbolic_cosine(x); }

float hyperbolic_cosine(float x) {
  // Compute exp(|x|) / 2 from exp(|x| / 2), since exp(|x|) overflows slightly before cosh(x) does.
  const float root = simd::exponential(simd::absolute(x) / 2);
  const float half = root * (root / 2);
  return half + 0.25F / half;
}

float inverse_sinh(float x) {
  const float size = simd::absolute(x);
  if (size > 0x1p12F) return negated_like(simd::logarithm(size) + kLn2, x);
  return negated_like(log_of_one_plus(size + x * x / (1 + simd::square_root(1 + x * x))), x);
}

float inverse_cosh(float x) {
  if (x > 0x1p12F) return simd::logarithm(x) + kLn2;
  return log_of_one_plus(x - 1 + simd::square_root(x - 1) * simd::square_root(x + 1));
}

float inverse_tanh(float x) {
  const float size = simd::absolute(x);
  if (size > 1) return std::numeric_limits<float>::quiet_NaN();
  return negated_like(log_of_one_plus(2 * size / (1 - size)) / 2, x);
}

}  // namespace ingot::kernels::elementwise
