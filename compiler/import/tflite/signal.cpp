// Imports the operators of TFLite Micro's Signal library. Their definition is its reference
// kernels.
#include "base/rounding.h"
#include "compiler/import/audio/stream.h"
#include "compiler/import/audio/tables.h"
#include "compiler/import/tflite/interpreter.h"
#include "compiler/import/tflite/named_options.h"

namespace ingot::tflite {
namespace {

std::int64_t option_within(const NamedOptions& options, const char* name, std::int64_t least,
                           std::int64_t most) {
  const std::int64_t value = options[name].AsInt64();
  require(value >= least && value <= most, "its {} is {}, not from {} to {}", name, value, least,
          most);
  return value;
}

// Returns the first input, which has at least one axis and one element.
Value signal_of(const Call& call) {
  const Value x = call.declared(0);
  require(x->rank() != 0 && x->count() != 0, "its input of shape {} is no signal",
          to_string(x->shape()));
  return with_quantization(x, std::nullopt);
}

Shape ending_in(Value x, std::size_t dropped, const Shape& last) {
  Shape shape = extents_between(x->shape(), 0, x->rank() - dropped);
  shape.insert(shape.end(), last.begin(), last.end());
  return shape;
}

// Returns the name for the state of an operator. Each such operator has one, which is not a tensor
// of the model, so that a branch or a loop could not hand it on.
std::string state_name(const Call& call) {
  require(call.interpreter().is_at_top(),
          "it has state, and is not supported in a branch, a loop or a call");
  return call.file().name(call.definition().outputs()->Get(0));
}

Outputs apply_window(const Call& call) {
  const Value x = signal_of(call);
  const std::int64_t size = call.declared(1)->count();
  require(size != 0 && x->count() % size == 0, "its window of {} does not divide its input", size);
  const op::Frames framing{
      .size = size, .hop = size, .shift = option_within(NamedOptions(call), "shift", 0, 31)};
  return reshape(frames_of(reshape(x, {-1}), reshape(call.declared(1), {-1}), framing), x->shape());
}

Outputs scale_automatically(const Call& call) {
  const Value x = signal_of(call);
  const std::int64_t size = x->count();
  const Value both = frames_of(reshape(x, {-1}), nullptr,
                               {.size = size, .hop = size, .scaling = fb::Scaling::Signal});
  return Values{reshape(slice(both, 1, 0, size), x->shape()),
                cast(reshape(slice(both, 1, size, 1), {}), Type::kInt32)};
}

std::int64_t fft_length(const Call& call) { return NamedOptions(call).extent("fft_length"); }

// These two have their complex numbers as pairs along the last axis.
Outputs forward_transform(const Call& call) {
  const Value x = signal_of(call);
  const Value spectrum = real_fft(x, fft_length(call));
  return reshape(spectrum, ending_in(x, 1, {2 * spectrum->shape()[x->rank() - 1]}));
}

Outputs inverse_transform(const Call& call) {
  const Value x = signal_of(call);
  return inverse_real_fft(reshape(x, ending_in(x, 1, {x->shape().back() / 2, 2})),
                          fft_length(call));
}

// TFLite Micro does not write the bins outside the range. Here they are zero.
Outputs energy_of_bins(const Call& call) {
  const NamedOptions options(call);
  const Value pairs = reshape(signal_of(call), {-1, 2});
  require(pairs->element() == Type::kInt16, "its input is not int16");
  const std::int64_t bins = pairs->shape()[0];
  const std::int64_t first = option_within(options, "start_index", 0, bins);
  const std::int64_t end = option_within(options, "end_index", first, bins);
  const Value power = power_of(slice(pairs, 0, first, end - first));
  return pad(power, {first}, {bins - end}, scalar(power, 0));
}

// The bins between two centres have one list of weights for the filter below, and one for that
// above.
Outputs sum_bands(const Call& call) {
  const Value x = reshape(signal_of(call), {-1});
  const std::int64_t bands =
      option_within(NamedOptions(call), "num_channels", 1, audio::kMostBands);
  require(x->element() == Type::kUint32 && x->count() <= audio::kMostFrameSamples,
          "its input is not at most {} uint32", audio::kMostFrameSamples);
  const Shape lower = call.integers(1), upper = call.integers(2);
  const Shape first_bins = call.integers(3), first_weights = call.integers(4),
              widths = call.integers(5);
  require(
      std::cmp_greater(std::min({first_bins.size(), first_weights.size(), widths.size()}), bands),
      "its tables have too few channels");
  FilterMatrix filters(static_cast<std::size_t>(bands),
                       std::vector<double>(static_cast<std::size_t>(x->count())));
  for (std::size_t i = 0; i <= filters.size(); ++i) {
    for (std::int64_t j = 0; j < widths[i]; ++j) {
      const auto bin = static_cast<std::size_t>(first_bins[i]) + static_cast<std::size_t>(j);
      const auto at = static_cast<std::size_t>(first_weights[i]) + static_cast<std::size_t>(j);
      require(at < std::min(lower.size(), upper.size()), "its channel {} lies outside its weights",
              i);
      // Padding may reach past the last bin.
      if (lower[at] == 0 && upper[at] == 0) continue;
      require(bin < filters[0].size(), "its channel {} lies outside the spectrum", i);
      if (i != 0) filters[i - 1][bin] += static_cast<double>(lower[at]);
      if (i != filters.size()) filters[i][bin] += static_cast<double>(upper[at]);
    }
  }
  return filter_bank(x, filters);
}

Outputs root_of_bands(const Call& call) {
  const Value shift = call.declared(1);
  const bool was_narrow = shift->is(fn::kCast) && shift->inputs[0]->element() == Type::kInt16;
  return levels_of_sums(reshape(signal_of(call), {-1}),
                        was_narrow ? shift->inputs[0] : cast(shift, Type::kInt16));
}

Outputs subtract_spectrally(const Call& call) {
  const NamedOptions options(call);
  const Value x = reshape(signal_of(call), {options.extent("num_channels")});
  const auto factor = [&](const char* name) {
    return static_cast<std::uint32_t>(option_within(options, name, 0, INT32_MAX));
  };
  const auto bits = [&](const char* name) {
    return static_cast<std::uint8_t>(option_within(options, name, 0, 31));
  };
  const fb::Noise noise{factor("smoothing"),
                        factor("one_minus_smoothing"),
                        factor("alternate_smoothing"),
                        factor("alternate_one_minus_smoothing"),
                        factor("min_signal_remaining"),
                        bits("spectral_subtraction_bits"),
                        bits("smoothing_bits"),
                        options["clamping"].AsBool()};
  const Value before = call.graph().add_state(state_name(call), {Type::kUint32, x->shape()});
  const Value estimates = estimate_noise(x, before, noise);
  call.graph().set_next(before, estimates);
  return Values{subtract_noise(x, estimates, noise), estimates};
}

Outputs control_gain_of_bands(const Call& call) {
  return control_gain(signal_of(call), call.declared(1), call.declared(2),
                      NamedOptions(call)["snr_shift"].AsInt64());
}

Outputs log_of_bands(const Call& call) {
  const NamedOptions options(call);
  return log_of_levels(signal_of(call), options["input_correction_bits"].AsInt64(),
                       option_within(options, "output_scale", 0, INT32_MAX));
}

Outputs delay_signal(const Call& call) {
  const Value x = signal_of(call);
  const std::int64_t delay = option_within(NamedOptions(call), "delay_length", 0, limits::kLength);
  return slice(audio::with_history(x, x->rank() - 1, delay, state_name(call)), x->rank() - 1, 0,
               x->shape().back());
}

// The second output says whether all the frames are complete. Those that are not start with zeros.
Outputs cut_frames(const Call& call) {
  const NamedOptions options(call);
  const Value x = signal_of(call);
  const std::int64_t size = options.extent("frame_size"), hop = options.extent("frame_step");
  const std::int64_t samples = x->shape().back();
  require(hop <= size && samples % hop == 0,
          "a step of {} does not fit frames of {} and an input of {}", hop, size, samples);
  const bool is_prefilled = options["prefill"].AsBool();
  const std::int64_t kept = (is_prefilled ? size : round_up(size, hop)) - hop;
  const std::string name = state_name(call);
  return Values{frames_of(audio::with_history(x, x->rank() - 1, kept, name), nullptr, {size, hop},
                          samples / hop),
                audio::true_after(call.graph(), is_prefilled ? 0 : divide_up(kept, samples), name)};
}

// The first frame stands for all before it. The second output says whether the stack is due.
Outputs stack_frames(const Call& call) {
  const NamedOptions options(call);
  Graph& graph = call.graph();
  const Value x = reshape(signal_of(call), {1, options.extent("num_channels")});
  const std::int64_t ahead = option_within(options, "stacker_right_context", 0, 1 << 15);
  const std::int64_t kept = option_within(options, "stacker_left_context", 0, 1 << 15) + ahead;
  const std::int64_t step = option_within(options, "stacker_step", 1, kept + 1);
  const std::string name = state_name(call);
  const Value past = graph.add_state(name, {x->element(), {kept, x->count()}});
  const Value frames = concat({select(audio::true_after(graph, 1, name), past, x), x}, 0);
  graph.set_next(past, slice(frames, 0, 1, kept));

  const Value wait =
      graph.add_state(name, {Type::kInt32}, to_bytes(std::array{static_cast<std::int32_t>(ahead)}));
  const Value is_due = elementwise(fn::kEqual, {wait, scalar(wait, 0)});
  graph.set_next(wait, subtract(select(is_due, scalar(wait, static_cast<double>(step)), wait),
                                scalar(wait, 1)));
  return Values{reshape(frames, {-1}), is_due};
}

// Turns [..., frames, size] into [..., frames * step]. Each sum of int16 saturates.
Outputs overlap_and_add(const Call& call) {
  const Value x = signal_of(call);
  const std::int64_t size = x->shape().back();
  require(x->rank() >= 2, "its input has no axis of frames");
  const std::int64_t step = option_within(NamedOptions(call), "frame_step", 1, size);
  const std::size_t last = x->rank() - 1;
  const Value before =
      call.graph().add_state(state_name(call), {x->element(), ending_in(x, 2, {1, size - step})});
  Value rest = before;
  Values pieces;
  for (std::int64_t i = 0; i < x->shape()[last - 1]; ++i) {
    Value sum = add(widened(slice(x, last - 1, i, 1)), widened(slice_or_zero(rest, last, 0, size)));
    if (x->element() == Type::kInt16) sum = clamp(sum, {INT16_MIN, INT16_MAX});
    sum = cast(sum, x->element());
    pieces.push_back(slice(sum, last, 0, step));
    rest = slice(sum, last, step, size - step);
  }
  call.graph().set_next(before, rest);
  return squeeze(concat(pieces, -1), {-2});
}

constexpr Operator kSignalOperators[] = {
    {"custom operator SignalDelay", delay_signal},
    {"custom operator SignalEnergy", energy_of_bins},
    {"custom operator SignalFftAutoScale", scale_automatically},
    {"custom operator SignalFilterBank", sum_bands, "constant tables"},
    {"custom operator SignalFilterBankLog", log_of_bands},
    {"custom operator SignalFilterBankSpectralSubtraction", subtract_spectrally},
    {"custom operator SignalFilterBankSquareRoot", root_of_bands},
    {"custom operator SignalFramer", cut_frames},
    {"custom operator SignalIrfft", inverse_transform, "for integers, no prime factor above 5"},
    {"custom operator SignalOverlapAdd", overlap_and_add},
    {"custom operator SignalPCAN", control_gain_of_bands},
    {"custom operator SignalRfft", forward_transform, "for integers, no prime factor above 5"},
    {"custom operator SignalStacker", stack_frames},
    {"custom operator SignalWindow", apply_window},
};

}  // namespace

std::span<const Operator> signal_operators() { return kSignalOperators; }

}  // namespace ingot::tflite
