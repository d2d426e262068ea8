// Tests that the shaders' requantisation, which uses integer arithmetic, rounds exactly as the
// CPU's float32 arithmetic does.
#include "kernels/math/requantize.h"

#include <cmath>
#include <limits>

#include "kernels/matmul/matmul_generated.h"
#include "tests/kernels/harness.h"
#include "tests/vulkan/rig.h"

namespace ingot::testing {
namespace {

// Returns the bits of a float32 multiplier for `sum`. Usually it puts the product within a few ulps
// of a tie (n + 0.5), where any rounding error can change the result. Occasionally it is an extreme
// value that no real model has, such as infinity or NaN.
std::int32_t draw_multiplier(std::int32_t sum, Dice& dice) {
  using Limits = std::numeric_limits<float>;
  if (sum == 0 || dice.between(0, 20) == 0) {
    const float odd = dice.one_of({0.0F, Limits::denorm_min(), Limits::min(), Limits::max(),
                                   Limits::infinity(), Limits::quiet_NaN()});
    return std::bit_cast<std::int32_t>(dice.flip() ? odd : -odd);
  }
  const double half = static_cast<double>(dice.between(-129, 128)) + 0.5;
  return std::bit_cast<std::int32_t>(static_cast<float>(half / sum)) +
         static_cast<std::int32_t>(dice.between(-2, 2));
}

TEST_CASE("the shaders' integer arithmetic rounds half to even just as floats do") {
  constexpr std::uint32_t kChannels = 200'000;
  Dice dice(1);
  std::vector<std::int32_t> sums, multipliers;
  std::vector<std::int8_t> expected;
  for (std::uint32_t i = 0; i < kChannels; ++i) {
    const std::int64_t any = dice.between(INT32_MIN, INT32_MAX);
    const auto sum = static_cast<std::int32_t>(
        dice.one_of<std::int64_t>({any, any, any, INT32_MIN, INT32_MAX}) >> dice.between(0, 31));
    sums.push_back(sum);
    multipliers.push_back(draw_multiplier(sum, dice));
    expected.push_back(static_cast<std::int8_t>(
        std::clamp(scale_rounding_to_even(sum, multipliers.back()), -128, 127)));
  }

  // A is all zeros, so each accumulator equals its bias. The test passes `sums` as the biases.
  const fb::MatmulT p{.n = kChannels,
                      .packing = {kChannels, 0},
                      .has_bias = true,
                      .requantization = {fb::Rounding::HalfEven, true, 0, -128, 127}};
  PlanBuilder plan;
  const fb::Operand zeros = plan.constant(Bytes(kChannels));
  const fb::Operand output = plan.reserve(kChannels);
  plan.add_step(kernels::matmul_i8, serialize_params(p),
                {zeros, zeros, plan.constant(to_bytes(sums)), plan.constant(to_bytes(multipliers))},
                output);
  Rig rig(plan.for_vulkan());
  REQUIRE(rig.runner().run());
  CHECK(rig.backend().steps_run() == 1);
  const auto got = as<std::int8_t>(rig.read(output));
  CHECK(std::ranges::mismatch(got, expected).in1 - got.begin() == kChannels);
}

}  // namespace
}  // namespace ingot::testing
