// Builds TFLite Micro's fixed-point front end. The original computes its tables in float32, and its
// bits depend on that rounding, so these tables round after each step in the same way.
#include <bit>
#include <cmath>
#include <numbers>

#include "compiler/import/audio/features.h"
#include "compiler/import/audio/tables.h"
#include "compiler/ops/ops.h"
#include "host/exact_math.h"

namespace ingot::audio {
namespace {

constexpr int kTableBits = 12;  // Of the window and of the filters.
constexpr int kEstimateBits = 10;
constexpr int kNoiseBits = 14;
constexpr int kGainBits = 21;
constexpr int kLogScale = 64;
// Training pipelines divide the integer features by 25.6.
constexpr float kFeatureScale = 10.0F / 256;

double to_fixed(float x) { return std::floor(x * (1 << kTableBits) + 0.5F); }

// Returns log(1 + x) with the rounding errors of the classic C libraries, newlib among them. Two of
// the usual filters' weights depend on those. With 1 + x = 2^k (1 + f) and s = f / (2 + f), the
// series is that of 2 atanh(s).
float classic_log1p(float x) {
  const float sum = 1 + x;
  const int exponent = std::ilogb(sum * std::numbers::sqrt2_v<float>);
  const float f = exponent == 0 ? x : std::ldexp(sum, -exponent) - 1;
  const float s = f / (2 + f);
  float series = 0;
  for (int odd = 15; odd >= 3; odd -= 2) series = s * s * (2 / static_cast<float>(odd) + series);
  const float half_square = 0.5F * f * f;
  const float tail = s * (half_square + series);
  if (exponent == 0) return f - (half_square - tail);
  constexpr float kLn2High = 0x1.62e3p-1F;
  constexpr auto kLn2Low = static_cast<float>(std::numbers::ln2 - double{kLn2High});
  const auto k = static_cast<float>(exponent);
  const float lost = (x < 1 ? x - (sum - 1) : 1 - (sum - x)) / sum;
  return k * kLn2High - ((half_square - (tail + (k * kLn2Low + lost))) - f);
}

float mel_of(float hertz) { return 1127 * classic_log1p(hertz / 700); }

Value fixed_window(Graph& graph, std::int64_t size) {
  const float step = 2 * std::numbers::pi_v<float> / static_cast<float>(size);
  std::vector<double> window;
  for (std::int64_t i = 0; i < size; ++i) {
    const auto cosine =
        static_cast<float>(exact::cos(double{step * (static_cast<float>(i) + 0.5F)}));
    window.push_back(to_fixed(0.5F - 0.5F * cosine));
  }
  return graph.add_constant(Tensor::from_numbers(Type::kInt16, {size}, window));
}

// A bin between two centres is shared by the two filters that peak there.
FilterMatrix fixed_filters(const MelRange& range) {
  range.check();
  const auto bands = static_cast<std::size_t>(range.bands);
  const auto per_bin = static_cast<float>(range.hertz_per_bin);
  const float low = mel_of(static_cast<float>(range.low_hertz));
  const float spacing =
      (mel_of(static_cast<float>(range.high_hertz)) - low) / static_cast<float>(bands + 1);
  FilterMatrix filters(bands, std::vector<double>(static_cast<std::size_t>(range.bins)));
  auto bin = static_cast<std::size_t>(1.5F + static_cast<float>(range.low_hertz) / per_bin);
  for (std::size_t upper = 0; upper <= bands; ++upper) {
    const float below = low + spacing * static_cast<float>(upper);
    const float above = low + spacing * static_cast<float>(upper + 1);
    for (; bin < filters[0].size() && mel_of(static_cast<float>(bin) * per_bin) <= above; ++bin) {
      const float share = (above - mel_of(static_cast<float>(bin) * per_bin)) / (above - below);
      if (upper != 0) filters[upper - 1][bin] = to_fixed(share);
      if (upper != bands) filters[upper][bin] = to_fixed(1 - share);
    }
  }
  return filters;
}

// The gain is (noise + 80)^-0.95, where the estimate has `fraction_bits` bits after the point. The
// table has a parabola through its values at the ends and the middle of each octave.
Value gain_table(Graph& graph, int fraction_bits) {
  const auto gain = [&](std::uint64_t estimate) {
    const float noise = std::ldexp(static_cast<float>(estimate), -fraction_bits);
    const float real =
        (1 << kGainBits) * static_cast<float>(exact::pow(double{noise + 80}, double{-0.95F}));
    return real > INT16_MAX ? INT16_MAX : static_cast<int>(std::floor(real + 0.5F));
  };
  std::vector<std::int16_t> table{static_cast<std::int16_t>(gain(0))};
  for (std::uint64_t start = 2; start <= 1U << 31; start *= 2) {
    const int to_middle = gain(start + start / 2) - gain(start);
    const int to_end = gain(2 * start) - gain(start);
    for (const int entry : {start == 2 ? gain(1) : 0, gain(start), 4 * to_middle - to_end,
                            2 * to_end - 4 * to_middle})
      table.push_back(static_cast<std::int16_t>(entry));
  }
  return graph.add_constant(Tensor::of({std::ssize(table)}, table));
}

fb::Noise usual_noise() {
  constexpr std::uint32_t kOne = 1 << kNoiseBits;
  constexpr auto kEven = static_cast<std::uint32_t>(0.025 * kOne);
  constexpr auto kOdd = static_cast<std::uint32_t>(0.06 * kOne);
  return {kEven, kOne - kEven, kOdd, kOne - kOdd, kOne / 20, kNoiseBits, kEstimateBits, false};
}

}  // namespace

MicroFeatures micro_features(Value samples, std::int64_t frames, std::int64_t bands,
                             const Settings& settings, Value noise, std::optional<Scale> to_int8) {
  Graph& graph = *samples->graph;
  const std::int64_t size = settings.size;
  const std::int64_t points = transform_size(size);
  // The transform divides by its size, and the root of the filters' weights makes up for part of
  // it.
  const int lost_bits = std::countr_zero(static_cast<std::uint64_t>(points)) - kTableBits / 2;
  require(lost_bits >= 0 && lost_bits <= 6, "micro needs a window of 33 to 4096 samples, not {}",
          size);
  const FilterMatrix filters =
      fixed_filters({bands, settings.low_hertz, settings.high_hertz, points / 2 + 1,
                     static_cast<double>(settings.rate) / static_cast<double>(points)});

  const op::Frames framing{
      .size = size, .hop = settings.hop, .shift = kTableBits, .scaling = fb::Scaling::FrontEnd};
  const Value cut = frames_of(samples, fixed_window(graph, size), framing, frames);
  const Value shifts = slice(cut, 1, size, 1);
  const Value levels =
      levels_of_sums(filter_bank(power_of(real_fft(cut, points, size)), filters), shifts);
  const Value estimates = estimate_noise(levels, noise, usual_noise());
  const Value even =
      control_gain(subtract_noise(levels, estimates, usual_noise()), estimates,
                   gain_table(graph, kEstimateBits - lost_bits), kGainBits - lost_bits - 12);
  if (to_int8) to_int8->scale /= kFeatureScale;
  Value features = log_of_levels(even, lost_bits, kLogScale, to_int8);
  if (!to_int8)
    features =
        multiply(cast(features, Type::kFloat32), scalar(graph, Type::kFloat32, kFeatureScale));
  return {features, reshape(slice(estimates, 0, frames - 1, 1), {bands})};
}

}  // namespace ingot::audio
