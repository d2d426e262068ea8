// The kernels of TFLite Micro's fixed-point audio front end, apart from its Fourier transform.
#include "kernels/fft/loops.h"
#include "kernels/micro/levels.h"
#include "kernels/spectrum/footprints.h"

namespace ingot::kernels::micro {
namespace {

void apply_window(const std::int16_t* x, const std::int16_t* window, int shift,
                  std::span<std::int16_t> frame) {
  for (std::int16_t& y : frame) {
    const std::int32_t product = *x++ * *window++ >> shift;
    y = static_cast<std::int16_t>(product > INT16_MAX   ? INT16_MAX
                                  : product < INT16_MIN ? INT16_MIN
                                                        : product);
  }
}

// The bits of all the magnitudes are enough to find the highest.
std::uint32_t bits_of(std::span<const std::int16_t> frame) {
  std::uint32_t bits = 0;
  for (const std::int16_t x : frame) bits |= static_cast<std::uint32_t>(x < 0 ? -x : x);
  return bits;
}

// The same for `Scaling::Signal`.
std::uint32_t signal_bits(std::span<const std::int16_t> frame) {
  std::int16_t most = 0;
  for (const std::int16_t x : frame)
    most = x > most ? x : static_cast<std::int16_t>(std::max<int>(most, -x));
  return most > 0 ? static_cast<std::uint32_t>(most) : INT16_MAX;
}

// Shifts the frame left as far as a magnitude with these `bits` allows, and returns the shift.
int scale_up(std::span<std::int16_t> frame, std::uint32_t bits) {
  const int shift = std::countl_zero(bits << 17 | 1 << 16);
  for (std::int16_t& x : frame) x = static_cast<std::int16_t>(x << shift);
  return shift;
}

[[gnu::always_inline]] inline std::uint32_t power_at(const std::int16_t* x) {
  return static_cast<std::uint32_t>(x[0] * x[0]) + static_cast<std::uint32_t>(x[1] * x[1]);
}

struct Frames {
  static bool measure(std::span<const std::byte> params, Footprint& footprint) {
    const fb::Frames* p = spectrum::measure_frames(params, footprint, {2, 2, 2});
    if (p == nullptr) return false;
    if (p->shift() < 0) footprint.inputs[1] = {};
    footprint.output.elements = footprint.work = Count(p->lines()) * p->frames() * width_of(*p);
    return p->shift() < 32 && p->size() != 0;
  }
  static constexpr auto count_tiles =
      spectrum::count_frames;  // NOLINT(readability-identifier-naming)

  static std::uint32_t width_of(const fb::Frames& p) {
    return p.size() + (p.scaling() != fb::Scaling::None ? 2 : 0);
  }

  static Status run(const Call& call, Range frames) {
    const auto& p = params_of<fb::Frames>(call);
    const std::uint32_t width = width_of(p);
    const std::int8_t shift = p.shift();
    for (std::uint32_t i = frames.begin; i < frames.end; ++i) {
      const std::int16_t* x = call.in<std::int16_t>(0) + spectrum::start_of(p, i);
      const std::span frame(call.out<std::int16_t>() + std::size_t{i} * width, p.size());
      if (shift < 0) {
        std::copy_n(x, frame.size(), frame.begin());
      } else {
        apply_window(x, call.in<std::int16_t>(1), shift, frame);
      }
      if (width == frame.size()) continue;
      const int bits =
          scale_up(frame, p.scaling() == fb::Scaling::Signal ? signal_bits(frame) : bits_of(frame));
      frame.data()[frame.size()] = static_cast<std::int16_t>(bits);
      frame.data()[frame.size() + 1] = 0;
    }
    return {};
  }
};

struct Power {
  static constexpr std::uint32_t kPerTile = 2048;

  static bool measure(std::span<const std::byte> params, Footprint& footprint) {
    const auto* p = verified<fb::Power>(params);
    if (p == nullptr) return false;
    footprint.inputs[0] = Extent::of<std::int16_t>(footprint.work = Count(p->count()) * 2);
    footprint.output = Extent::of<std::uint32_t>(p->count());
    return !p->takes_root();
  }

  static Tiling tiling(const Call& call) { return {params_of<fb::Power>(call).count(), kPerTile}; }
  static std::uint32_t count_tiles(const Call& call) { return tiling(call).tiles(); }

  static Status run(const Call& call, Range tiles) {
    const Range items = tiling(call).items_of(tiles);
    const std::int16_t* x = call.in<std::int16_t>(0) + std::size_t{2} * items.begin;
    for (std::uint32_t& y : std::span(call.out<std::uint32_t>() + items.begin, items.size())) {
      y = power_at(x);
      x += 2;
    }
    return {};
  }
};

struct Bank {
  static bool measure(std::span<const std::byte> params, Footprint& footprint) {
    return spectrum::measure_bank(params, footprint, {4, 2, 8}) != nullptr;
  }
  static constexpr auto count_tiles =
      spectrum::count_bank_lines;  // NOLINT(readability-identifier-naming)

  static Status run(const Call& call, Range lines) {
    const auto& p = params_of<fb::Bank>(call);
    const std::span<const fb::Filter> filters = span_of(p.filters());
    std::uint64_t* y = call.out<std::uint64_t>() + lines.begin * filters.size();
    for (std::size_t line = lines.begin; line < lines.end; ++line) {
      const auto* weights = call.in<std::int16_t>(1);
      const std::uint32_t* bins = call.in<std::uint32_t>(0) + line * p.bins();
      for (const fb::Filter filter : filters) {
        std::int64_t sum = 0;
        for (const std::uint32_t bin : std::span(bins + filter.first(), filter.count()))
          sum += std::int64_t{*weights++} * bin;
        *y++ = static_cast<std::uint64_t>(sum);
      }
    }
    return {};
  }
};

struct Analysis {
  // Returns zero if the radices are not valid.
  static std::uint32_t points_of(std::span<const std::uint16_t> radices,
                                 std::uint32_t& stage_entries) {
    std::uint32_t points = 1;
    for (const std::uint32_t radix : radices) {
      if ((radix != 2 && radix != 4) || points > 1024) return 0;
      stage_entries += radix + (radix - 1) * points;
      points *= radix;
    }
    return points == 1 ? 0 : points;
  }

  static bool measure(std::span<const std::byte> params, Footprint& footprint) {
    const auto* p = verified<fb::Analysis>(params);
    if (p == nullptr) return false;
    std::uint32_t entries = 0;
    const std::uint32_t points = points_of(span_of(p->radices()), entries);
    const std::span<const std::uint16_t> filters = span_of(p->filters());
    const std::uint32_t frames = p->frames(), size = p->size();
    if (frames == 0 || size - 1 >= 2 * points || p->shift() > 31 || filters.size() > 1024)
      return false;
    std::uint32_t weights = 0;
    for (std::size_t i = 1; i < filters.size(); i += 2) {
      if (std::uint32_t{filters[i - 1]} + filters[i] > points + 1) return false;
      weights += filters[i];
    }
    footprint.inputs[0] = Extent::of<std::int16_t>((frames - 1) * p->hop() + size);
    footprint.inputs[1] = Extent::of<std::int16_t>(size);
    footprint.inputs[2] = Extent::of<std::int16_t>(2 * entries + points + 2);
    footprint.inputs[3] = Extent::of<std::int16_t>(weights);
    footprint.output = Extent::of<std::uint32_t>(
        frames * static_cast<std::uint32_t>(filters.size() / 2) + 2 * points + 1);
    footprint.work = Count(frames) * (32 * points + weights);
    return true;
  }

  static std::uint32_t count_tiles(const Call& /*call*/) { return 1; }

  static Status run(const Call& call, Range /*tiles*/) {
    const auto& p = params_of<fb::Analysis>(call);
    std::uint32_t entries = 0;
    const std::uint32_t points = points_of(span_of(p.radices()), entries);
    const std::span<const std::uint16_t> filters = span_of(p.filters());
    const std::size_t frames = p.frames();
    std::uint32_t* level = call.out<std::uint32_t>();
    auto* const spectrum = reinterpret_cast<std::int16_t*>(level + frames * (filters.size() / 2));
    const std::span frame(spectrum + std::size_t{2} * points + 2, p.size());
    std::fill_n(frame.data(), 2 * points, 0);
    const auto* table = call.in<std::int16_t>(2);
    for (std::size_t i = 0; i < frames; ++i) {
      apply_window(call.in<std::int16_t>(0) + i * p.hop(), call.in<std::int16_t>(1), p.shift(),
                   frame);
      const int shift = scale_up(frame, bits_of(frame));
      fft::transform_real_by_twos(
          {frame.data(), 2 * points, spectrum, table, span_of(p.radices()), points},
          table + std::size_t{2} * entries);
      const auto* weights = call.in<std::int16_t>(3);
      for (std::size_t j = 1; j < filters.size(); j += 2) {
        std::int64_t sum = 0;
        const std::int16_t* bin = spectrum + std::size_t{2} * filters[j - 1];
        for (std::uint32_t left = filters[j]; left != 0; --left, bin += 2)
          sum += std::int64_t{*weights++} * power_at(bin);
        *level++ = rounded_root(static_cast<std::uint64_t>(sum)) >> shift;
      }
    }
    return {};
  }
};

enum class Function : std::uint8_t { kRoot, kNoise, kSubtract, kGain, kLog, kLogToInt8 };

bool measure_levels(std::span<const std::byte> params, Footprint& footprint, Function function) {
  using enum Function;
  const auto* p = verified<fb::Levels>(params);
  if (p == nullptr) return false;
  const Count count = footprint.work = Count(p->frames()) * p->channels();
  footprint.inputs[0] = footprint.inputs[1] = footprint.output = Extent::of<std::uint32_t>(count);
  if (function == kRoot) {
    footprint.inputs[0].element_bytes = sizeof(std::uint64_t);
    footprint.inputs[1] = Extent::of<std::int16_t>(p->frames());
  } else if (function == kNoise) {
    footprint.inputs[1].elements = p->channels();
  } else if (function == kGain) {
    footprint.inputs[2] = Extent::of<std::int16_t>(kGainEntries);
  } else if (function != kSubtract) {
    footprint.inputs[1] = Extent::of<std::int16_t>(kLogEntries);
    footprint.output.element_bytes = function == kLog ? 2 : 1;
  }
  return true;
}

// A tile is one channel, because an estimate depends on the frame before.
std::uint32_t count_channels(const Call& call) { return params_of<fb::Levels>(call).channels(); }

// One level's position. `at` counts through all the frames.
struct Place {
  std::uint32_t frame;
  std::uint32_t channel;
  std::size_t at;
};

template <Function kFunction>
void compute(const Call& call, const fb::Levels& p, const Place& place) {
  const std::size_t at = place.at;
  const auto* levels = call.in<std::uint32_t>(0);
  auto* y = call.out<std::uint32_t>();
  if constexpr (kFunction == Function::kRoot) {
    y[at] =
        rounded_root(call.in<std::uint64_t>(0)[at]) >> (call.in<std::int16_t>(1)[place.frame] & 31);
  } else if constexpr (kFunction == Function::kNoise) {
    const std::uint32_t before =
        place.frame == 0 ? call.in<std::uint32_t>(1)[at] : y[at - p.channels()];
    y[at] = next_estimate(*p.noise(), levels[at], before, place.channel % 2 != 0);
  } else if constexpr (kFunction == Function::kSubtract) {
    y[at] = without_noise(*p.noise(), levels[at], call.in<std::uint32_t>(1)[at]);
  } else if constexpr (kFunction == Function::kGain) {
    y[at] = amplified(levels[at], gain_for(call.in<std::uint32_t>(1)[at], call.in<std::int16_t>(2)),
                      p.shift());
  } else {
    const std::uint32_t log =
        scaled_log(levels[at] << p.shift() % 32, p.scale(), call.in<std::int16_t>(1));
    if constexpr (kFunction == Function::kLog) {
      call.out<std::int16_t>()[at] = static_cast<std::int16_t>(log);
    } else {
      const auto steps = static_cast<int>((std::uint64_t{log} * p.multiplier() + (1 << 23)) >> 24);
      call.out<std::int8_t>()[at] =
          static_cast<std::int8_t>(std::min<int>(steps + p.zero_point(), INT8_MAX));
    }
  }
}

[[gnu::noinline]] Status run_levels(const Call& call, Range channels,
                                    void (*function)(const Call&, const fb::Levels&,
                                                     const Place&)) {
  const auto& p = params_of<fb::Levels>(call);
  for (std::uint32_t frame = 0; frame < p.frames(); ++frame) {
    Place place{frame, channels.begin, std::size_t{frame} * p.channels() + channels.begin};
    for (; place.channel < channels.end; ++place.channel, ++place.at) function(call, p, place);
  }
  return {};
}

template <Function kFunction>
struct Levels {
  static bool measure(std::span<const std::byte> params, Footprint& footprint) {
    return measure_levels(params, footprint, kFunction);
  }
  static constexpr auto count_tiles = count_channels;  // NOLINT(readability-identifier-naming)
  static Status run(const Call& call, Range channels) {
    return run_levels(call, channels, compute<kFunction>);
  }
};

}  // namespace
}  // namespace ingot::kernels::micro

#include "kernels/micro/entries.def"
