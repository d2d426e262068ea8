// Tests `elementwise_chain_f32`, the kernel that fuses several elementwise functions into one step.
#include "kernels/elementwise/chain_generated.h"
#include "tests/kernels/harness.h"

namespace ingot::testing {
namespace {

using enum fb::Function;

TEST_CASE("a chain gives the bits of its links, with broadcasting and in place") {
  Dice dice(1);
  for (const std::int32_t width : {1, 7, 1024, 1100}) {
    const auto count = static_cast<std::uint32_t>(width);
    const std::vector<float> x = dice.floats(std::size_t{3} * count);
    const std::vector<float> each_row = dice.floats(3);
    const fb::ChainT p{.axes = {{3, width, 1, 0}, {count, 1, 0, 0}},
                       .inputs = 2,
                       .links = {{Sub, 0, 1, 0}, {Clamp, 3, 4, 5}, {Mul, 0, 3, 0}},
                       .constants = {-0.5F, 0.25F}};
    std::vector<float> expected(x.size());
    for (std::size_t i = 0; i < x.size(); ++i)
      expected[i] = x[i] * std::clamp(x[i] - each_row[i / count], -0.5F, 0.25F);
    CHECK(run_everywhere({kernels::elementwise_chain_f32,
                          serialize_params(p),
                          {to_bytes(x), to_bytes(each_row)}})
              .output == to_bytes(expected));
  }
}

TEST_CASE("a chain that names what it does not have does not open") {
  for (const fb::Link link :
       {fb::Link(Add, 3, 0, 0),
        {Add, 0, 1, 0},
        {Add, 0, 5, 0},
        {static_cast<fb::Function>(16), 0, 0, 0}}) {  // NOLINT(*-EnumCastOutOfRange)
    Footprint footprint;
    const fb::ChainT p{.axes = {{4, 1, 0, 0}}, .links = {link}, .constants = {1}};
    CHECK_FALSE(kernels::elementwise_chain_f32.measure(serialize_params(p), footprint));
  }
}

}  // namespace
}  // namespace ingot::testing
