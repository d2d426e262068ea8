// Random windows, and their taps found the plain way.
#pragma once

#include <optional>

#include "kernels/layout/window_generated.h"
#include "tests/kernels/harness.h"

namespace ingot::testing {

struct TestWindow {
  // Outputs are drawn freely, so some windows hang over the image or miss it altogether.
  explicit TestWindow(Dice& dice) {
    const auto sweep = [&](std::uint32_t most) -> fb::Sweep {
      const std::uint32_t input = dice.size(1, most);
      const std::uint32_t stride = dice.one_of({1, 1, 2, 3});
      return {input,  dice.size(1, input / stride + 2), dice.size(1, 4),
              stride, dice.one_of({1U, 1U, 2U, 3U}),    dice.size(0, 3)};
    };
    params = fb::Window{dice.size(1, 2), sweep(7), sweep(14)};
  }

  // The square windows that have loops of their own, on images that may take several blocks.
  static TestWindow usual(Dice& dice) {
    const std::uint32_t taps = dice.one_of({3, 3, 5});
    const std::uint32_t stride = dice.size(1, 2);
    const auto sweep = [&](std::uint32_t input) -> fb::Sweep {
      return {input, (input + stride - 1) / stride,    taps, stride,
              1,     dice.size(taps / 2 - 1, taps / 2)};
    };
    TestWindow window(dice);
    window.params =
        fb::Window{1, sweep(dice.size(1, 9)), sweep(dice.one_of({1, 2, 5, 8, 19, 30, 140}))};
    return window;
  }

  std::size_t inputs() const {
    return params.batch() * params.rows().input() * params.columns().input();
  }
  std::size_t outputs() const {
    return params.batch() * params.rows().output() * params.columns().output();
  }
  std::size_t taps() const { return params.rows().taps() * params.columns().taps(); }

  // The row and column of the image under a tap of an output pixel.
  std::pair<std::int64_t, std::int64_t> position(std::size_t pixel, std::size_t tap) const {
    const auto along = [](const fb::Sweep& s, std::size_t output, std::size_t t) {
      return static_cast<std::int64_t>(output % s.output() * s.stride() + t * s.dilation()) -
             s.before();
    };
    const fb::Sweep& columns = params.columns();
    return {along(params.rows(), pixel / columns.output(), tap / columns.taps()),
            along(columns, pixel, tap % columns.taps())};
  }

  // The input pixel there, unless it is padding.
  std::optional<std::size_t> source(std::size_t pixel, std::size_t tap) const {
    const auto [y, x] = position(pixel, tap);
    if (y < 0 || y >= params.rows().input() || x < 0 || x >= params.columns().input())
      return std::nullopt;
    const std::size_t image = pixel / (outputs() / params.batch());
    return (image * params.rows().input() + y) * params.columns().input() + x;
  }

  fb::Window params;
};

}  // namespace ingot::testing
