// Random sliding windows for the convolution and pooling tests, with simple reference code that
// finds the input pixel under each tap.
#pragma once

#include <optional>

#include "kernels/layout/window_generated.h"
#include "tests/kernels/harness.h"

namespace ingot::testing {

struct TestWindow {
  // Draws a random window. The output size is chosen freely and not derived from the padding, so
  // some windows hang over the image's edge or miss the image altogether.
  explicit TestWindow(Dice& dice) {
    const auto sweep = [&](std::uint32_t most) -> fb::Sweep {
      const std::uint32_t input = dice.size(1, most);
      const std::uint32_t stride = dice.one_of({1, 1, 2, 3});
      return {input,  dice.size(1, input / stride + 2), dice.size(1, 4),
              stride, dice.one_of({1U, 1U, 2U, 3U}),    dice.size(0, 3)};
    };
    params = fb::Window{dice.size(1, 2), sweep(7), sweep(14)};
  }

  // Draws a 3 x 3 or 5 x 5 window, for which the kernels have specialised loops. Some of the images
  // are wide enough for the kernels to split them into several blocks.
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

  // Draws a 3 x 3 window with up to one pixel of padding on each side. One axis may be long.
  static TestWindow three_by_three(Dice& dice) {
    const auto sweep = [&](std::uint32_t output) -> fb::Sweep {
      const std::uint32_t stride = dice.one_of({1, 1, 1, 2});
      const std::uint32_t before = dice.size(0, 1);
      return {(output - 1) * stride + 3 - before - dice.size(0, 1), output, 3, stride, 1, before};
    };
    const fb::Sweep one = sweep(dice.size(1, 7));
    const fb::Sweep other = sweep(dice.one_of({5, 6, 7, 8, 9, 47, 48, 49, 50}));
    TestWindow window(dice);
    window.params =
        dice.flip() ? fb::Window{dice.size(1, 2), one, other} : fb::Window{1, other, one};
    return window;
  }

  std::size_t inputs() const {
    return params.batch() * params.rows().input() * params.columns().input();
  }
  std::size_t outputs() const {
    return params.batch() * params.rows().output() * params.columns().output();
  }
  std::size_t taps() const { return params.rows().taps() * params.columns().taps(); }

  // Returns the input row and column that `tap` reads for the output `pixel`. They are outside the
  // image if the tap is on padding.
  std::pair<std::int64_t, std::int64_t> position(std::size_t pixel, std::size_t tap) const {
    const auto along = [](const fb::Sweep& s, std::size_t output, std::size_t t) {
      return static_cast<std::int64_t>(output % s.output() * s.stride() + t * s.dilation()) -
             s.before();
    };
    const fb::Sweep& columns = params.columns();
    return {along(params.rows(), pixel / columns.output(), tap / columns.taps()),
            along(columns, pixel, tap % columns.taps())};
  }

  // Returns the flat index of the input pixel that `tap` reads for the output `pixel`, or nothing
  // if the tap is on padding.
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
