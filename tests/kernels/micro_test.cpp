// Tests the kernels on the levels of TFLite Micro's front end, and the kernel that holds their
// state. tests/python/sound_test.py compares the whole front end with the original's bits.
#include "kernels/choose/choose_generated.h"
#include "kernels/fft/fft_generated.h"
#include "kernels/micro/micro_generated.h"
#include "kernels/spectrum/spectrum_generated.h"
#include "tests/kernels/harness.h"

namespace ingot::testing {
namespace {

using Words = std::vector<std::uint32_t>;

template <typename T = std::uint32_t>
std::vector<T> run_levels(const Kernel& kernel, const fb::LevelsT& p, std::vector<Bytes> inputs) {
  return as<T>(run_everywhere({kernel, serialize_params(p), std::move(inputs)}).output);
}

TEST_CASE("a root is rounded to nearest, but never up to a new width") {
  const std::vector<std::uint64_t> sums{0, 2, 3, 110, 111, UINT32_MAX, 1ULL << 32, UINT64_MAX};
  const std::vector<std::int16_t> shifts{0, 4};
  CHECK(run_levels(kernels::micro_root, {.frames = 2, .channels = 4},
                   {to_bytes(sums), to_bytes(shifts)}) ==
        Words{0, 1, 2, 10, 0, 4095, 4096, UINT32_MAX >> 4});
}

TEST_CASE("the estimate of the noise follows the levels, and is subtracted") {
  // Even channels move half way to the level in each frame, and odd ones a quarter.
  fb::LevelsT p{.frames = 2, .channels = 2, .noise = {8, 8, 4, 12, 2, 4, 1, false}};
  const Bytes levels = to_bytes(Words{100, 100, 8, 100});
  const Words estimates = run_levels(kernels::micro_noise, p, {levels, to_bytes(Words{40, 0})});
  CHECK(estimates == Words{120, 50, 68, 87});
  CHECK(run_levels(kernels::micro_subtract, p, {levels, to_bytes(estimates)}) ==
        Words{40, 75, 1, 56});
  p.noise = {8, 8, 4, 12, 2, 4, 1, true};
  CHECK(run_levels(kernels::micro_noise, p, {levels, to_bytes(Words{40, 0})}) ==
        Words{120, 50, 16, 87});
}

TEST_CASE("gain follows its table, and the result is compressed") {
  std::vector<std::int16_t> table(125);
  table[1] = 4;
  // From 8 to 16 the gain rises from 100 by 64.
  table[10] = 100;
  table[11] = 64;
  CHECK(run_levels(kernels::micro_gain, {.channels = 3, .shift = 2},
                   {to_bytes(Words{4096, 16384, 1024}), to_bytes(Words{1, 1, 12}),
                    to_bytes(table)}) == Words{16, 192, 132 * 4 - 64});
  Dice dice(1);
  Words estimates;
  for (int bits = 0; bits < 32; ++bits) estimates.push_back(dice.size(0, UINT32_MAX) >> bits);
  run_levels(kernels::micro_gain, {.channels = 32, .shift = 6},
             {to_bytes(dice.integers<std::uint32_t>(32, 0, 1 << 20)), to_bytes(estimates),
              to_bytes(dice.integers<std::int16_t>(125, -32768, 32767))});
}

TEST_CASE("the logarithm is within a step of the true one") {
  std::vector<std::int16_t> table;
  for (int i = 0; i <= 128; ++i)
    table.push_back(
        static_cast<std::int16_t>(std::lround(65536 * (std::log2(1 + i / 128.0) - i / 128.0))));
  Dice dice(2);
  Words levels{0, 1};
  for (int bits = 1; bits < 31; ++bits) levels.push_back(dice.size(1, INT32_MAX) >> bits | 1);
  const fb::LevelsT p{
      .channels = 32, .shift = 1, .scale = 64, .multiplier = 1 << 22, .zero_point = -100};
  const auto logs =
      run_levels<std::int16_t>(kernels::micro_log, p, {to_bytes(levels), to_bytes(table)});
  const auto bytes =
      run_levels<std::int8_t>(kernels::micro_log_i8, p, {to_bytes(levels), to_bytes(table)});
  for (std::size_t i = 0; i < levels.size(); ++i) {
    CHECK(std::abs(logs[i] - 64 * std::log(std::max(2.0 * levels[i], 1.0))) < 1);
    CHECK(bytes[i] == std::min((logs[i] + 2) / 4 - 100, 127));
  }
}

TEST_CASE("the fused analysis gives the bits of its five stages") {
  Dice dice(3);
  const std::vector<std::uint16_t> radices{2, 4, 4};
  const auto random = [&](std::size_t count, int least, int most) {
    return to_bytes(dice.integers<std::int16_t>(count, least, most));
  };
  for (const int loudest : {0, 100, 32767}) {
    const Bytes samples = random(2 * 20 + 51, -loudest, loudest), window = random(51, 0, 4096);
    // Any twiddles will do, except that the first stage's must be one.
    std::vector twiddles = dice.integers<std::int16_t>(2 * (3 + 10 + 28 + 17), -23000, 23000);
    twiddles[4] = INT16_MAX;
    twiddles[5] = 0;
    const Bytes table = to_bytes(twiddles), weights = random(36, 0, 4096);
    const auto run = [](const Kernel& kernel, const auto& p, std::vector<Bytes> inputs) {
      return run_everywhere({kernel, serialize_params(p), std::move(inputs)}).output;
    };
    const fb::FramesT framing{.samples = 91,
                              .frames = 3,
                              .size = 51,
                              .hop = 20,
                              .shift = 12,
                              .scaling = fb::Scaling::FrontEnd};
    const Bytes frames = run(kernels::micro_frames, framing, {samples, window});
    const std::vector<std::int16_t> cut = as<std::int16_t>(frames);
    const Bytes spectra = run(kernels::fft_real_i16,
                              fb::FftT{.lines = 3, .stride = 53, .length = 51, .radices = radices},
                              {Bytes(frames.begin(), frames.end() - 4), table});
    const Bytes sums =
        run(kernels::micro_bank, fb::BankT{.lines = 3, .bins = 33, .filters = {{0, 6}, {3, 30}}},
            {run(kernels::micro_power, fb::PowerT{.count = 99}, {spectra}), weights});
    const Words expected = run_levels(kernels::micro_root, {.frames = 3, .channels = 2},
                                      {sums, to_bytes(std::array{cut[51], cut[104], cut[157]})});
    const fb::AnalysisT p{.frames = 3,
                          .size = 51,
                          .hop = 20,
                          .shift = 12,
                          .radices = radices,
                          .filters = {0, 6, 3, 30}};
    Words levels =
        as<std::uint32_t>(run(kernels::micro_analysis, p, {samples, window, table, weights}));
    levels.resize(6);
    CHECK(levels == expected);
  }
}

TEST_CASE("a choice copies one of two tensors") {
  Dice dice(4);
  const Bytes first = to_bytes(dice.int8s(13)), second = to_bytes(dice.int8s(13));
  for (const std::uint8_t flag : {0, 1}) {
    CHECK(run_everywhere({kernels::choose_bytes,
                          serialize_params(fb::ChoiceT{.bytes = 13}),
                          {to_bytes(std::array{flag}), first, second}})
              .output == (flag != 0 ? first : second));
  }
}

}  // namespace
}  // namespace ingot::testing
