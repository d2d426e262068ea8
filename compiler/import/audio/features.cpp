// Builds the float front ends: Kaldi's and Whisper's.
#include "compiler/import/audio/features.h"

#include <cmath>
#include <limits>
#include <numbers>

#include "compiler/import/audio/tables.h"
#include "compiler/ops/ops.h"
#include "host/exact_math.h"

namespace ingot::audio {
namespace {

constexpr double kKaldiFloor = std::numeric_limits<float>::epsilon();

MelRange range_of(const Settings& settings, std::int64_t bands, std::int64_t points) {
  return {bands, settings.low_hertz, settings.high_hertz, points / 2 + 1,
          static_cast<double>(settings.rate) / static_cast<double>(points)};
}

Value kaldi_window(Graph& graph, const Settings& settings, std::string_view shape) {
  return cosine_window(graph, settings.size, settings.size - (shape == "hann" ? 0 : 1),
                       [&](double cosine) {
                         return settings.gain * (shape == "povey" ? exact::pow(hann(cosine), 0.85)
                                                 : shape == "hamming"     ? 0.54 - 0.46 * cosine
                                                 : shape == "rectangular" ? 1
                                                                          : hann(cosine));
                       });
}

}  // namespace

Value fbank_features(Value samples, std::int64_t frames, std::int64_t bands,
                     const Settings& settings) {
  const op::Frames framing{settings.size, settings.hop, settings.removes_mean,
                           static_cast<float>(settings.emphasis)};
  const Value cut =
      frames_of(samples, kaldi_window(*samples->graph, settings, settings.shape), framing, frames);
  const std::int64_t points = transform_size(settings.size);
  return elementwise(fn::kLog,
                     {filter_bank(power_of(real_fft(cut, points)),
                                  htk_filters(range_of(settings, bands, points)), kKaldiFloor)});
}

Value mfcc_features(Value samples, std::int64_t frames, std::int64_t coefficients,
                    const Settings& settings) {
  const std::int64_t bands = settings.bands.value_or(23);
  require(coefficients <= bands,
          "{} coefficients need as many bands, and there are {}; give bands=N", coefficients,
          bands);
  std::vector<double> gains{1 / std::numbers::sqrt2};
  for (std::int64_t k = 1; k < coefficients; ++k) {
    const double lifter = settings.lifter;
    gains.push_back(lifter == 0
                        ? 1
                        : 1 + lifter / 2 *
                                  exact::sin(std::numbers::pi * static_cast<double>(k) / lifter));
  }
  const Value cepstrum = cosine_transform(fbank_features(samples, frames, bands, settings), gains);
  if (!settings.has_energy) return cepstrum;
  // The first coefficient gives way to the frame's energy before emphasis and window.
  const Value plain = frames_of(samples, kaldi_window(*samples->graph, settings, "rectangular"),
                                {settings.size, settings.hop, settings.removes_mean}, frames);
  const Value energy =
      floored_log(reduce(fn::kSum, multiply(plain, plain), {1}, true), kKaldiFloor);
  return concat({energy, slice(cepstrum, 1, 1, coefficients - 1)}, 1);
}

Value whisper_levels(Value samples, std::int64_t frames, std::int64_t bands,
                     const Settings& settings) {
  const Value window = cosine_window(*samples->graph, settings.size, settings.size,
                                     [](double cosine) { return hann(cosine) / 32768; });
  const Value spectrum =
      real_fft(frames_of(samples, window, {settings.size, settings.hop}, frames), settings.size);
  MelRange range = range_of(settings, bands, settings.size);
  range.hertz_per_bin =
      static_cast<double>(settings.rate) / 2 / static_cast<double>(range.bins - 1);
  return elementwise(fn::kLog, {filter_bank(power_of(spectrum), slaney_filters(range), 1e-10)});
}

Value normalize_whisper(Value levels) {
  // In base 10, the levels are kept within 8 of the loudest, and then become (x + 4) / 4.
  constexpr double kDecade = std::numbers::ln10;
  const Value least = subtract(reduce(fn::kMax, levels, {0, 1}, true), scalar(levels, 8 * kDecade));
  return add(multiply(elementwise(fn::kMax, {levels, least}), scalar(levels, 0.25 / kDecade)),
             scalar(levels, 1));
}

}  // namespace ingot::audio
