// Tests the host's elementary functions against the C library's wider ones.
#include "host/exact_math.h"

#include <doctest/doctest.h>

#include <cmath>

namespace ingot {
namespace {

void check_rounding(double (*ours)(double), long double (*wider)(long double), double low,
                    double high) {
  constexpr int kPoints = 1999;
  for (int i = 0; i <= kPoints; ++i) {
    const double x = low + (high - low) * i / kPoints;
    const long double truth = wider(x);
    const long double last_place = std::ldexp(1.0L, std::ilogb(truth) - 52);
    CAPTURE(x);
    REQUIRE(std::abs(ours(x) - truth) <= 0.51L * last_place);
  }
}

TEST_CASE("each function is within half a unit of the last place") {
  check_rounding(exact::exp, expl, -700, 700);
  check_rounding(exact::expm1, expm1l, -1e-9, 2e-9);
  check_rounding(exact::expm1, expm1l, -40, 100);
  check_rounding(exact::log, logl, 0.3, 3);
  check_rounding(exact::log2, log2l, 1e-300, 1e300);
  check_rounding(exact::log1p, log1pl, -1e-12, 3e-12);
  check_rounding(exact::log1p, log1pl, -0.99, 50);
  check_rounding(exact::tanh, tanhl, -25, 25);
  check_rounding(exact::erfc, erfcl, -8, 26);
  check_rounding(exact::sin, sinl, -7, 1e5);
  check_rounding(exact::cos, cosl, -7, 7);
  check_rounding([](double x) { return exact::pow(x, -0.95); },
                 [](long double x) { return std::pow(x, -0.95); }, 0.01, 5000);
}

TEST_CASE("exact results and the ends of each range") {
  CHECK(exact::exp(0) == 1);
  CHECK(exact::log(1) == 0);
  CHECK(exact::log2(0x1p-12) == -12);
  CHECK(exact::cos(M_PI / 2) == 6.123233995736766e-17);
  CHECK(exact::pow(0, 0.85) == 0);
  CHECK(exact::exp(-INFINITY) == 0);
  CHECK(exact::exp(750) == INFINITY);
  CHECK(exact::log(0) == -INFINITY);
  for (const auto function : {exact::exp, exact::expm1, exact::log, exact::log1p, exact::log2,
                              exact::tanh, exact::erfc, exact::sin, exact::cos})
    CHECK(std::isnan(function(NAN)));
}

}  // namespace
}  // namespace ingot
