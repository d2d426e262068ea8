#include "tools/cli/compare.h"

#include <doctest/doctest.h>

#include <cmath>

namespace ingot::tools {
namespace {

template <typename T>
std::string difference(const std::vector<T>& got, const std::vector<T>& expected) {
  const Shape shape{2, static_cast<std::int64_t>(got.size() / 2)};
  return find_difference(Tensor::of(shape, got), Tensor::of(shape, expected),
                         {.absolute = 0.5, .relative = 0.1})
      .value_or("none");
}

TEST_CASE("floats agree within the tolerance, and the worst that does not is shown") {
  CHECK(difference<float>({0.5, 110}, {0, 100}) == "none");
  CHECK(difference<float>({1, 110, 5, 0}, {0, 100, 2, 0}) ==
        "2 of 4 elements differ; the largest error is 3 at [1, 0]: 5, expected 2");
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
