// Imports RFFT2D, the operators that make complex numbers real, and TensorFlow's two audio
// operators.
#include <cmath>

#include "compiler/import/audio/tables.h"
#include "compiler/import/tflite/named_options.h"

namespace ingot::tflite {
namespace {

Value complex_input(const Call& call) {
  require(call.is_complex(0), "its input is not complex64");
  return call[0];
}

Value float_input(const Call& call, std::size_t least_rank) {
  require(
      call[0]->element() == Type::kFloat32 && !call.is_complex(0) && call[0]->rank() >= least_rank,
      "its input is not float32 with at least {} axes", least_rank);
  return call[0];
}

Outputs real_transform_2d(const Call& call) {
  const Value x = float_input(call, 2);
  const Shape sizes = call.integers(1);
  require(sizes.size() == 2 && sizes[0] >= 1, "its lengths are {}, not two positive numbers",
          to_string(sizes));
  const std::size_t axis = x->rank() - 2;
  const Value rows = real_fft(slice(x, axis, 0, std::min(sizes[0], x->shape()[axis])), sizes[1]);
  if (sizes[0] == 1) return rows;
  AxisList order = all_axes(rows->rank());
  std::swap(order[axis], order[axis + 1]);
  return transpose(complex_fft(transpose(rows, order), sizes[0]), order);
}

// Turns [samples, channels] into [channels, frames, bins].
Outputs audio_spectrogram(const Call& call) {
  const NamedOptions options(call);
  const Value x = float_input(call, 2);
  require(x->rank() == 2, "its input's shape {} is not [samples, channels]", to_string(x->shape()));
  const std::int64_t size = options.extent("window_size");
  const std::int64_t points = audio::transform_size(size);
  const Value window = audio::cosine_window(call.graph(), size, size, audio::hann);
  const Value frames = frames_of(swap_last_axes(x), window, {size, options.extent("stride")});
  return power_of(real_fft(frames, points),
                  !options.has("magnitude_squared") || !options["magnitude_squared"].AsBool());
}

Outputs mel_cepstrum(const Call& call) {
  const NamedOptions options(call);
  const Value power = float_input(call, 1);
  const std::int64_t bins = power->shape().back();
  // TensorFlow Lite reads the two limits as integers.
  const audio::MelRange range{
      options.extent("filterbank_channel_count"),
      static_cast<double>(options["lower_frequency_limit"].AsInt64()),
      static_cast<double>(options["upper_frequency_limit"].AsInt64()), bins,
      static_cast<double>(call.integer(1)) / 2 / static_cast<double>(bins - 1)};
  FilterMatrix filters = audio::htk_filters(range);
  // It also leaves out each bin that is less than half a bin above the lower limit.
  const auto first =
      std::min(bins, static_cast<std::int64_t>(1.5 + range.low_hertz / range.hertz_per_bin));
  for (std::vector<double>& filter : filters) std::fill_n(filter.begin(), first, 0);
  const Value bands = filter_bank(elementwise(fn::kSqrt, {power}), filters);
  const auto coefficients = static_cast<std::size_t>(options.extent("dct_coefficient_count"));
  return audio::cosine_transform(audio::floored_log(bands, 1e-12),
                                 std::vector<double>(coefficients, 1));
}

constexpr Operator kFourierOperators[] = {
    {"COMPLEX_ABS", [](const Call& c) -> Outputs { return power_of(complex_input(c), true); },
     "complex64"},
    {"IMAG", [](const Call& c) -> Outputs { return part_of(complex_input(c), 1); }, "complex64"},
    {"REAL", [](const Call& c) -> Outputs { return part_of(complex_input(c), 0); }, "complex64"},
    {"RFFT2D", real_transform_2d, "constant lengths"},
    {"custom operator AudioSpectrogram", audio_spectrogram},
    {"custom operator Mfcc", mel_cepstrum, "a constant rate"},
};

}  // namespace

std::span<const Operator> fourier_operators() { return kFourierOperators; }

}  // namespace ingot::tflite
