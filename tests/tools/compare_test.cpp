// Tests `find_difference`, which compares an output with its expected values within a tolerance.
#include "tools/cli/compare.h"

#include <doctest/doctest.h>

#include <cmath>

namespace ingot::tools {
namespace {

template <typename T>
std::string difference(const std::vector<T>& got, const std::vector<T>& expected,
                       const Tolerance& tolerance = {.absolute = 0.5, .relative = 0.1},
                       const std::vector<double>& step_sizes = {}) {
  const Shape shape{2, static_cast<std::int64_t>(got.size() / 2)};
  return find_difference(Tensor::of(shape, got), Tensor::of(shape, expected), tolerance, step_sizes)
      .value_or(Difference{"none"})
      .text;
}

TEST_CASE("floats agree within the tolerance, and the worst that does not is shown") {
  CHECK(difference<float>({0.5, 110}, {0, 100}) == "none");
  CHECK(difference<float>({1, 110, 5, 0}, {0, 100, 2, 0}) ==
        "2 of 4 elements differ; the largest error is 3 at [1, 0]: 5, expected 2 (--atol 0.5, "
        "--rtol 0.1)");
}

TEST_CASE("the default tolerance shrinks with the tensor, and a huge value does not widen it") {
  CHECK(difference<float>({1e-5F, 5e-9F}, {1e-5F, 0}, {}) == "none");
  CHECK(difference<float>({-1e-5F, 0}, {1e-5F, 0}, {}).starts_with("1 of 2"));
  CHECK(difference<float>({-1e-5F, INFINITY}, {1e-5F, INFINITY}, {}).starts_with("1 of 2"));
  CHECK(difference<float>({-1e9F, 0.51F}, {-1e9F, 0.5F}, {}).starts_with("1 of 2"));
}

TEST_CASE("steps apply only to quantised elements, each by its own size") {
  const Tolerance two{.steps = 2};
  CHECK(difference<std::int8_t>({-128, 5}, {-126, 5}, two, {1, 1}) == "none");
  CHECK(difference<std::int8_t>({-128, 5}, {127, 5}, two, {1, 1}).ends_with("(up to 255 steps)"));
  CHECK(difference<std::int8_t>({4, 5}, {5, 5}, two).starts_with("1 of 2"));
  CHECK(difference<float>({0.2F, 0.2F}, {0, 0}, two, {0.1, 0.05}).starts_with("1 of 2"));
  CHECK(difference<float>({NAN, 0}, {0, 0}, two, {0.1, 0.1}).starts_with("1 of 2"));
}

TEST_CASE("NaN and infinity agree only with themselves") {
  CHECK(difference<float>({NAN, INFINITY}, {NAN, INFINITY}) == "none");
  CHECK(difference<float>({NAN, 1, -INFINITY, 1}, {1, NAN, INFINITY, INFINITY})
            .starts_with("4 of 4"));
}

TEST_CASE("integers must be equal, however large") {
  CHECK(difference<std::int64_t>({7, INT64_MAX}, {7, INT64_MAX - 1}) ==
        "1 of 2 elements differ; the largest error is 1 at [1, 0]: 9223372036854775807, expected "
        "9223372036854775806");
}

}  // namespace
}  // namespace ingot::tools
