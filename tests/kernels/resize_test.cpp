// Tests the bilinear resize kernels, in float32 and int8, against their definition.
#include <algorithm>
#include <cmath>

#include "kernels/resize/resize_generated.h"
#include "tests/kernels/harness.h"

namespace ingot::testing {
namespace {

// Returns random interpolation entries for an axis of `extent` pixels. Each weight is a multiple of
// 1 / `parts`. With so few bits, blending integers is exact in float32 and often gives ties.
std::vector<fb::Blend> draw_blends(Dice& dice, std::uint32_t extent, std::uint32_t parts) {
  std::vector<fb::Blend> blends(dice.size(1, 9));
  for (fb::Blend& blend : blends)
    blend = {dice.size(0, extent - 1), dice.size(0, extent - 1),
             static_cast<float>(dice.size(0, parts)) / static_cast<float>(parts)};
  return blends;
}

fb::ResizeT draw(Dice& dice, std::uint32_t parts) {
  fb::ResizeT p{.batch = dice.size(1, 2),
                .height = dice.size(1, 5),
                .width = dice.size(1, 5),
                .channels = dice.size(1, 21)};
  p.rows = draw_blends(dice, p.height, parts);
  p.columns = draw_blends(dice, p.width, parts);
  return p;
}

std::size_t size_of(const fb::ResizeT& p) {
  return std::size_t{p.batch} * p.height * p.width * p.channels;
}

template <typename T, typename Finish>
void check(const Kernel& kernel, const fb::ResizeT& p, const std::vector<T>& x, Finish finish) {
  std::vector<T> y;
  for (std::size_t line = 0; line < p.batch * p.rows.size(); ++line) {
    const fb::Blend& row = p.rows[line % p.rows.size()];
    for (std::size_t i = 0; i < p.columns.size() * p.channels; ++i) {
      const fb::Blend& column = p.columns[i / p.channels];
      const auto along = [&](std::size_t at) {
        const T* pixels =
            &x[(line / p.rows.size() * p.height + at) * p.width * p.channels + i % p.channels];
        return std::lerp(double{1} * pixels[column.low() * p.channels],
                         double{1} * pixels[column.high() * p.channels], double{column.weight()});
      };
      y.push_back(static_cast<T>(
          finish(std::lerp(along(row.low()), along(row.high()), double{row.weight()}))));
    }
  }
  KernelCase test{kernel, serialize_params(p), {to_bytes(x)}};
  // The tolerance is still zero here, so the variants must be bit-identical even for floats.
  const Outcome outcome = run_everywhere(test);
  test.tolerance = std::is_floating_point_v<T> ? 1e-6F : 0;
  check_same(test, outcome, {{}, to_bytes(y)}, "the definition");
}

TEST_CASE("resizing follows its definition") {
  for (std::uint32_t seed = 0; seed < 100; ++seed) {
    INFO("seed ", seed);
    Dice dice(seed);
    fb::ResizeT p = draw(dice, dice.one_of({2, 1024}));
    check(kernels::resize_f32, p, dice.floats(size_of(p)), [](double y) { return y; });
    check(kernels::resize_fixed_i8, p, dice.int8s(size_of(p)),
          [](double y) { return std::round(y); });

    p = draw(dice, dice.one_of({2, 32}));
    p.input_zero_point = dice.int8();
    p.output_zero_point = dice.int8();
    p.scale = dice.one_of({1.0F, 0.5F, 4.0F});
    p.rounds_half_up = dice.flip();
    check(kernels::resize_i8, p, dice.int8s(size_of(p)), [&](double y) {
      const double real = (y - p.input_zero_point) * p.scale;
      return std::clamp(
          (p.rounds_half_up ? std::floor(real + 0.5) : std::rint(real)) + p.output_zero_point,
          -128.0, 127.0);
    });
  }
}

TEST_CASE("a resize table that points off the image does not open") {
  for (const fb::Blend blend : {fb::Blend{2, 0, 0}, {0, 2, 0}, {0, 1, 1.5F}, {0, 1, NAN}}) {
    Footprint footprint;
    const fb::ResizeT p{.height = 2, .width = 3, .rows = {blend}, .columns = {{0, 0, 0}}};
    CHECK_FALSE(kernels::resize_f32.measure(serialize_params(p), footprint));
  }
}

}  // namespace
}  // namespace ingot::testing
