// Tests the bucketize kernels against a plain count of the boundaries below each value.
#include <algorithm>
#include <cmath>

#include "kernels/bucketize/bucketize_generated.h"
#include "kernels/math/key.h"
#include "tests/kernels/harness.h"

namespace ingot::testing {
namespace {

// Returns `count` random sorted boundaries, which may include duplicates and the extreme values of
// `T`.
template <typename T>
std::vector<T> draw_boundaries(std::uint32_t count, Dice& dice) {
  using Limits = std::numeric_limits<T>;
  std::vector<T> boundaries(count);
  for (T& boundary : boundaries) {
    const auto ordinary =
        static_cast<T>(dice.between(-40, 40) * (sizeof(T) == 8 ? 0x4000'0001 : 1));
    boundary = dice.one_of<T>({ordinary, ordinary, ordinary, ordinary, 0, Limits::lowest(),
                               Limits::max(), Limits::infinity(), Limits::denorm_min()});
  }
  std::ranges::sort(boundaries);
  return boundaries;
}

// Returns a random input: one of `boundaries`, a value adjacent to one, or a special value such as
// NaN or a limit of `T`.
template <typename T>
T draw_value(const std::vector<T>& boundaries, Dice& dice) {
  using Limits = std::numeric_limits<T>;
  const T near = boundaries[dice.size(0, boundaries.size() - 1)];
  if constexpr (std::is_floating_point_v<T>) {
    return dice.one_of<T>({near, near, std::nextafter(near, Limits::max()),
                           std::nextafter(near, Limits::lowest()), -0.0F, -Limits::infinity(),
                           Limits::quiet_NaN(), -Limits::quiet_NaN()});
  } else {
    return dice.one_of<T>({near, near, near == Limits::max() ? near : near + 1,
                           near == Limits::min() ? near : near - 1, Limits::min(), Limits::max()});
  }
}

template <typename T, typename Bucket>
void check_bucketize(const Kernel& kernel) {
  Dice dice(sizeof(T) + sizeof(Bucket));
  for (const std::uint32_t count : {1, 2, 11, 16, 17, 32, 33, 64, 1000}) {
    const fb::BucketizeT p{
        .count = dice.one_of<std::uint32_t>({1, 3, 15, 16, 17, 31, 33, 100, 1023, 1025}),
        .boundaries = count,
        .ties = dice.flip() ? fb::Ties::Lower : fb::Ties::Upper,
        .nan_bucket = dice.flip() ? 0 : count};
    const std::vector<T> boundaries = draw_boundaries<T>(count, dice);
    std::vector<decltype(key_of(T{}))> keys(count);
    std::ranges::transform(boundaries, keys.begin(), [](T boundary) { return key_of(boundary); });
    std::vector<T> values;
    std::vector<Bucket> expected;
    for (std::uint32_t i = 0; i < p.count; ++i) {
      const T x = values.emplace_back(draw_value(boundaries, dice));
      const auto passed = std::ranges::count_if(
          boundaries, [&](T b) { return p.ties == fb::Ties::Upper ? b <= x : b < x; });
      expected.push_back(std::isnan(x) ? p.nan_bucket : passed);
    }
    const std::string label =
        std::to_string(p.count) + " values, " + std::to_string(count) + " boundaries";
    const Outcome outcome = run_everywhere({.kernel = kernel,
                                            .params = serialize_params(p),
                                            .inputs = {to_bytes(values), to_bytes(keys)},
                                            .label = label});
    CHECK(as<Bucket>(outcome.output) == expected);
  }
}

TEST_CASE("bucketize counts the boundaries that a value has passed") {
  check_bucketize<float, std::int32_t>(kernels::bucketize_f32_i32);
  check_bucketize<float, std::int64_t>(kernels::bucketize_f32_i64);
  check_bucketize<std::int32_t, std::int32_t>(kernels::bucketize_i32_i32);
  check_bucketize<std::int32_t, std::int64_t>(kernels::bucketize_i32_i64);
  check_bucketize<std::int64_t, std::int32_t>(kernels::bucketize_i64_i32);
  check_bucketize<std::int64_t, std::int64_t>(kernels::bucketize_i64_i64);
}

}  // namespace
}  // namespace ingot::testing
