// Sums each function's series in pairs of doubles. It uses only the operations that IEEE 754
// defines to the last bit.
#include "host/exact_math.h"

#include <cmath>
#include <limits>
#include <numbers>

namespace ingot::exact {
namespace {

// The number high + low, where `high` is the double nearest to that sum.
struct Pair {
  Pair(double high_part, double low_part = 0)  // NOLINT(google-explicit-constructor)
      : high(high_part), low(low_part) {}

  double high;
  double low;
};

Pair exact_sum(double a, double b) {
  const double sum = a + b;
  const double from_b = sum - a;
  return {sum, (a - (sum - from_b)) + (b - from_b)};
}

// Dekker's product. Not every C library has a correct `fma`.
Pair exact_product(double a, double b) {
  const auto halves = [](double x) {
    const double spread = x * (0x1p27 + 1);
    const double upper = spread - (spread - x);
    return Pair(upper, x - upper);
  };
  const auto [a1, a2] = halves(a);
  const auto [b1, b2] = halves(b);
  const double product = a * b;
  return {product, ((a1 * b1 - product) + a1 * b2 + a2 * b1) + a2 * b2};
}

Pair operator+(Pair a, Pair b) {
  const Pair highs = exact_sum(a.high, b.high);
  return exact_sum(highs.high, highs.low + (a.low + b.low));
}
Pair operator-(Pair a, Pair b) { return a + Pair(-b.high, -b.low); }
Pair operator*(Pair a, Pair b) {
  const Pair highs = exact_product(a.high, b.high);
  return exact_sum(highs.high, highs.low + (a.high * b.low + a.low * b.high));
}
Pair operator/(Pair a, Pair b) {
  const double guess = a.high / b.high;
  return exact_sum(guess, (a - b * guess).high / b.high);
}

constexpr double kInfinite = std::numeric_limits<double>::infinity();
constexpr double kNoNumber = std::numeric_limits<double>::quiet_NaN();
Pair ln2() { return {0x1.62e42fefa39efp-1, 0x1.abc9e3b39803fp-56}; }
Pair half_pi() { return {0x1.921fb54442d18p+0, 0x1.1a62633145c07p-54}; }
Pair root_of_pi() { return {0x1.c5bf891b4ef6bp+0, -0x1.618f13eb7ca89p-54}; }

// Returns t(0) + t(1) + ..., where t(0) is `term` and t(n) is t(n - 1) * ratio(n).
Pair sum_of_series(Pair term, const auto& ratio) {
  Pair sum = term;
  for (double n = 1; std::abs(term.high) > 0x1p-104 * std::abs(sum.high); ++n) {
    term = term * ratio(n);
    sum = sum + term;
  }
  return sum;
}

Pair expm1_near_zero(Pair x) {
  return sum_of_series(x, [&](double n) { return x / (n + 1); });
}

Pair exponential(Pair x) {
  if (!(std::abs(x.high) < 800)) return x.high < 0 ? 0 : x.high * kInfinite;
  const double twos = std::round(x.high / std::numbers::ln2);
  const Pair power = 1 + expm1_near_zero(x - ln2() * twos);
  const int shift = static_cast<int>(twos);
  return {std::ldexp(power.high, shift), std::ldexp(power.low, shift)};
}

Pair exponential_less_one(double x) {
  return std::abs(x) < 0.5 ? expm1_near_zero(x) : exponential(x) - 1;
}

// `x` is positive and finite. This sums 2 atanh((m - 1) / (m + 1)) for its mantissa m.
Pair logarithm(Pair x) {
  int twos = 0;
  if (std::frexp(x.high, &twos) < std::numbers::sqrt2 / 2) --twos;
  const Pair mantissa(std::ldexp(x.high, -twos), std::ldexp(x.low, -twos));
  const Pair s = (mantissa - 1) / (mantissa + 1);
  return ln2() * twos +
         sum_of_series(2 * s, [&](double n) { return s * s * (2 * n - 1) / (2 * n + 1); });
}

bool is_positive_and_finite(double x) { return x > 0 && x < kInfinite; }
double logarithm_elsewhere(double x) { return x == 0 ? -kInfinite : x > 0 ? x : kNoNumber; }

// Returns sin(angle + quarters * pi / 2).
double sine(double angle, int quarters) {
  if (!(std::abs(angle) < 0x1p52)) return kNoNumber;
  const double turned = std::round(angle / half_pi().high);
  const Pair x =
      angle - exact_product(half_pi().high, turned) - exact_product(half_pi().low, turned);
  const auto quadrant = static_cast<long long>(turned) + quarters;
  const double power = quadrant % 2 == 0 ? 1 : 0;  // That of x in the first term.
  const Pair sum = sum_of_series(power == 1 ? x : 1, [&](double n) {
    return x * x / -((2 * n + power) * (2 * n + power - 1));
  });
  return (quadrant & 2) != 0 ? -sum.high : sum.high;
}

}  // namespace

double exp(double x) { return exponential(x).high; }

double expm1(double x) { return x > 80 ? exp(x) : exponential_less_one(x).high; }

double log(double x) {
  return is_positive_and_finite(x) ? logarithm(x).high : logarithm_elsewhere(x);
}

double log1p(double x) {
  if (std::abs(x) < 0x1p-54) return x;
  return is_positive_and_finite(1 + x) ? logarithm(exact_sum(1, x)).high
                                       : logarithm_elsewhere(1 + x);
}

double log2(double x) {
  return is_positive_and_finite(x) ? (logarithm(x) / ln2()).high : logarithm_elsewhere(x);
}

double pow(double base, double exponent) {
  if (exponent == 0) return 1;
  return is_positive_and_finite(base) ? exponential(logarithm(base) * exponent).high
                                      : exp(logarithm_elsewhere(base) * exponent);
}

double tanh(double x) {
  if (std::abs(x) > 20) return std::copysign(1, x);
  const Pair rise = exponential_less_one(2 * x);
  return (rise / (rise + 2)).high;
}

double erfc(double x) {
  if (std::abs(x) > 30) return x < 0 ? 2 : 0;
  const Pair square = exact_product(x, x);
  const Pair bell = exponential(0 - square) / root_of_pi();
  if (!(std::abs(x) > 4))
    return (1 - bell * sum_of_series(2 * x, [&](double n) { return square / (n + 0.5); })).high;
  // Further out, that difference would cancel, and Laplace's continued fraction converges fast.
  Pair fraction = std::abs(x);
  for (int n = 64; n > 0; --n) fraction = std::abs(x) + n / 2.0 / fraction;
  return (x > 0 ? bell / fraction : 2 - bell / fraction).high;
}

double sin(double angle) { return sine(angle, 0); }

double cos(double angle) { return sine(angle, 1); }

}  // namespace ingot::exact
