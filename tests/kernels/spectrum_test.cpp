// Tests framing, power and filter banks, in float32 and in integers, against their definitions.
#include <algorithm>
#include <numeric>

#include "kernels/spectrum/spectrum_generated.h"
#include "tests/kernels/harness.h"

namespace ingot::testing {
namespace {

template <typename T>
void check_gives(const KernelCase& test, const std::vector<T>& expected) {
  check_same(test, run_everywhere(test), {{}, to_bytes(expected)}, "the definition");
}

fb::FramesT draw_framing(Dice& dice) {
  fb::FramesT p{.lines = dice.size(1, 2),
                .frames = dice.size(1, 3),
                .size = dice.size(1, 40),
                .hop = dice.size(1, 50)};
  p.samples = (p.frames - 1) * p.hop + p.size;
  return p;
}

template <typename T, typename Visit>
void for_each_frame(const fb::FramesT& p, const std::vector<T>& x, Visit visit) {
  for (std::uint32_t i = 0; i < p.lines * p.frames; ++i)
    visit(std::span(x).subspan(i / p.frames * p.samples + i % p.frames * p.hop, p.size));
}

TEST_CASE("float frames are windowed, and samples also lose their mean and are emphasised") {
  for (std::uint32_t seed = 0; seed < 8; ++seed) {
    Dice dice(seed);
    fb::FramesT p = draw_framing(dice);
    const std::vector<float> x = dice.floats(p.lines * p.samples), window = dice.floats(p.size);
    std::vector<float> y;
    for_each_frame(p, x, [&](auto frame) {
      std::ranges::transform(frame, window, std::back_inserter(y), std::multiplies());
    });
    check_gives(
        {kernels::spectrum_frames, serialize_params(p), {to_bytes(x), to_bytes(window)}, 1e-7F}, y);

    p.removes_mean = dice.flip();
    p.emphasis = dice.one_of({0.0F, 0.97F});
    const auto samples = dice.integers<std::int16_t>(x.size(), -32768, 32767);
    const std::vector<float> quiet = dice.floats(p.size, 0x1p-15F);
    y.clear();
    for_each_frame(p, samples, [&](auto frame) {
      const double mean =
          p.removes_mean ? std::accumulate(frame.begin(), frame.end(), 0.0) / p.size : 0;
      for (std::size_t i = 0; i < p.size; ++i)
        y.push_back(static_cast<float>(
            (frame[i] - mean - p.emphasis * (frame[i == 0 ? 0 : i - 1] - mean)) * quiet[i]));
    });
    check_gives({kernels::spectrum_frames_pcm,
                 serialize_params(p),
                 {to_bytes(samples), to_bytes(quiet)},
                 1e-6F},
                y);
  }
}

TEST_CASE("integer frames saturate, and are scaled as far as they fit") {
  const auto frame_of = [](const std::vector<std::int16_t>& x, fb::Scaling scaling,
                           const std::vector<std::int16_t>& window = {}) {
    const fb::FramesT p{
        .size = 3, .shift = static_cast<std::int8_t>(window.empty() ? -1 : 2), .scaling = scaling};
    return as<std::int16_t>(
        run_everywhere(
            {kernels::micro_frames, serialize_params(p), {to_bytes(x), to_bytes(window)}})
            .output);
  };
  using Frame = std::vector<std::int16_t>;
  using enum fb::Scaling;
  CHECK(frame_of({-7, 30000, -30000}, None, {1, 8, 8}) == Frame{-2, 32767, -32768});
  CHECK(frame_of({4, -20, 8}, FrontEnd, {4, 4, 4}) == Frame{4096, -20480, 8192, 10, 0});
  CHECK(frame_of({0, 0, 0}, FrontEnd) == Frame{0, 0, 0, 15, 0});
  CHECK(frame_of({0, 0, 0}, Signal) == Frame{0, 0, 0, 0, 0});
  CHECK(frame_of({9000, -32768, 1}, FrontEnd) == Frame{18000, 0, 2, 1, 0});
  CHECK(frame_of({9000, -32768, 8}, Signal) == Frame{16384, 0, 16384, 11, 0});
  CHECK(frame_of({1, 2, -32768}, Signal) == Frame{1, 2, -32768, 0, 0});

  Dice dice(3);
  fb::FramesT p = draw_framing(dice);
  const auto x = dice.integers<std::int16_t>(p.lines * p.samples, -32768, 32767);
  Frame y;
  for_each_frame(p, x, [&](auto frame) { y.insert(y.end(), frame.begin(), frame.end()); });
  check_gives({kernels::micro_frames, serialize_params(p), {to_bytes(x)}}, y);
}

TEST_CASE("power is the sum of two squares") {
  for (const std::uint32_t count : {1, 7, 16, 41, 2100}) {
    Dice dice(count);
    const std::vector<float> x = dice.floats(2 * count);
    auto whole = dice.integers<std::int16_t>(2 * count, -32768, 32767);
    whole[0] = whole[1] = INT16_MIN;
    const bool takes_root = count % 3 == 1;
    std::vector<float> y;
    std::vector<std::uint32_t> squares;
    for (std::size_t i = 0; i < x.size(); i += 2) {
      y.push_back(static_cast<float>(std::pow(std::hypot(x[i], x[i + 1]), takes_root ? 1 : 2)));
      squares.push_back(std::int64_t{whole[i]} * whole[i] +
                        std::int64_t{whole[i + 1]} * whole[i + 1]);
    }
    check_gives({kernels::spectrum_power,
                 serialize_params(fb::PowerT{.count = count, .takes_root = takes_root}),
                 {to_bytes(x)},
                 1e-6F},
                y);
    check_gives(
        {kernels::micro_power, serialize_params(fb::PowerT{.count = count}), {to_bytes(whole)}},
        squares);
  }
}

TEST_CASE("a filter sums its own bins") {
  for (std::uint32_t seed = 0; seed < 6; ++seed) {
    Dice dice(seed);
    fb::BankT p{.lines = dice.size(1, 3), .bins = dice.size(1, 50), .filters = {{0, 1}}};
    std::size_t count = 1;
    for (std::uint32_t left = dice.size(0, 6); left != 0; --left) {
      const std::uint32_t first = dice.size(0, p.bins);
      count += p.filters.emplace_back(first, dice.size(0, p.bins - first)).count();
    }
    const std::vector<float> x = dice.floats(p.lines * p.bins), weights = dice.floats(count);
    const auto levels = dice.integers<std::uint32_t>(x.size(), 0, UINT32_MAX);
    const auto factors = dice.integers<std::int16_t>(count, -32768, 32767);
    std::vector<float> y;
    std::vector<std::int64_t> sums;
    for (std::size_t line = 0; line < p.lines; ++line) {
      for (std::size_t at = 0; const fb::Filter& filter : p.filters) {
        y.push_back(0);
        sums.push_back(0);
        for (std::size_t i = 0; i < filter.count(); ++i, ++at) {
          y.back() += x[line * p.bins + filter.first() + i] * weights[at];
          sums.back() += std::int64_t{levels[line * p.bins + filter.first() + i]} * factors[at];
        }
      }
    }
    check_gives(
        {kernels::spectrum_bank, serialize_params(p), {to_bytes(x), to_bytes(weights)}, 1e-5F}, y);
    p.least = 0.25F;
    for (float& sum : y) sum = std::max(sum, p.least);
    check_gives(
        {kernels::spectrum_bank, serialize_params(p), {to_bytes(x), to_bytes(weights)}, 1e-5F}, y);
    check_gives({kernels::micro_bank, serialize_params(p), {to_bytes(levels), to_bytes(factors)}},
                sums);
  }
  Footprint footprint;
  CHECK_FALSE(kernels::spectrum_bank.measure(
      serialize_params(fb::BankT{.bins = 4, .filters = {{2, 3}}}), footprint));
}

}  // namespace
}  // namespace ingot::testing
