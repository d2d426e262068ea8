// Tests the strided copy kernel.
#include "kernels/copy/copy_generated.h"
#include "tests/kernels/harness.h"

namespace ingot::testing {
namespace {

TEST_CASE("copy follows any strides, and leaves the gaps in its output alone") {
  Dice dice(1);
  for (int round = 0; round < 60; ++round) {
    // Each copy has three axes. The input's strides are arbitrary, and may be zero or negative. The
    // output's strides leave gaps between the elements that are written.
    const auto counts = dice.integers<std::int32_t>(3, 1, round < 5 ? 30 : 6);
    const auto from = dice.integers<std::int32_t>(3, -3, 7);
    const std::int32_t gap = dice.one_of({1, 1, 2});
    const std::array to{counts[1] * (counts[2] * gap + 1), counts[2] * gap + 1, gap};
    fb::CopyT p{.element_bytes = dice.one_of<std::uint8_t>({1, 2, 4, 8})};
    for (int axis = 0; axis < 3; ++axis) {
      p.axes.emplace_back(counts[axis], from[axis], to[axis], 0);
      p.origin += std::max<std::int32_t>(0, -from[axis]) * (counts[axis] - 1);
    }
    const Footprint footprint = measure(kernels::copy, serialize_params(p));
    const Bytes input = to_bytes(dice.integers<std::uint8_t>(footprint.inputs[0].bytes(), 0, 255));
    Bytes expected(footprint.output.bytes(), kJunk);
    for (int i = 0; i < counts[0] * counts[1] * counts[2]; ++i) {
      const std::array at{i / counts[2] / counts[1], i / counts[2] % counts[1], i % counts[2]};
      std::copy_n(&input.at((p.origin + at[0] * from[0] + at[1] * from[1] + at[2] * from[2]) *
                            std::size_t{p.element_bytes}),
                  p.element_bytes,
                  &expected.at((at[0] * to[0] + at[1] * to[1] + at[2] * to[2]) *
                               std::size_t{p.element_bytes}));
    }
    CHECK(run_everywhere({kernels::copy, serialize_params(p), {input}}).output == expected);
  }
}

TEST_CASE("a walk that goes below its operand's start has no footprint that fits") {
  const fb::CopyT p{.axes = {{4, -1, 1, 0}}, .origin = 2};
  CHECK(measure(kernels::copy, serialize_params(p)).inputs[0].bytes() > kMaxRegionBytes);
}

}  // namespace
}  // namespace ingot::testing
