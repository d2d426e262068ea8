// The depthwise convolution kernels: their footprints, portable definition and choice of variant.
#include "kernels/depthwise/depthwise_generated.h"
#include "kernels/depthwise/loops.h"
#include "kernels/entry/entry.h"
#include "kernels/entry/requantize_params.h"
#include "kernels/math/scalar.h"
#include "kernels/mcu/paths.h"

namespace ingot::kernels::depthwise {
namespace {

float term(const FloatFilter& /*f*/, float x, float w) { return x * w; }
float finish(const FloatFilter& f, float sum, std::uint32_t n) {
  return simd::at_most(simd::at_least(f.bias != nullptr ? sum + f.bias[n] : sum, f.min), f.max);
}

// Returns the int8 product as an unsigned number, so that a sum of products wraps on overflow.
std::uint32_t term(const Int8Filter& f, std::int8_t x, std::int8_t w) {
  return static_cast<std::uint32_t>((x - f.input_zero_point) * (w - f.weight_zero_point));
}
std::int8_t finish(const Int8Filter& f, std::uint32_t sum, std::uint32_t n) {
  if (f.bias != nullptr) sum += static_cast<std::uint32_t>(f.bias[n]);
  return f.requantize(static_cast<std::int32_t>(sum), n);
}

template <typename AnyFilter>
[[gnu::flatten]] void filter_portable(const AnyFilter& f, const Stretch& s) {
  for (std::uint32_t pixel = s.pixels.begin; pixel < s.pixels.end; ++pixel) {
    for (std::uint32_t n = 0; n < f.outputs; ++n) {
      const auto* channel = f.image + n / f.multiplier;
      decltype(term(f, 0, 0)) sum = 0;
      for (std::uint32_t y = s.tap_rows.begin; y < s.tap_rows.end; ++y) {
        std::size_t at = s.at(pixel, y, s.tap_columns.begin);
        const auto* weight = f.tap(y, s.tap_columns.begin) + n;
        for (std::uint32_t left = s.tap_columns.size(); left != 0;
             --left, at += s.column_step, weight += f.outputs)
          sum += term(f, channel[at], *weight);
      }
      f.output[std::size_t{pixel} * f.outputs + n] = finish(f, sum, n);
    }
  }
}

template <typename AnyFilter, typename Loops>
[[gnu::noinline]] void apply(const AnyFilter& filter, const fb::Window& window, Range pixels,
                             const Loops* loops) {
  if (loops != nullptr) return loops->filter(filter, window, pixels);
  for_each_stretch(window, filter.outputs / filter.multiplier, pixels,
                   [&](const Stretch& s) { filter_portable(filter, s); });
}

[[gnu::always_inline]] inline void filter_int8(const Int8Filter& filter, const fb::Window& window,
                                               Range pixels, Isa isa) {
  if constexpr (mcu::kHasVariant) {
    if (isa == mcu::kIsa) return filter_on_mcu(filter, window, pixels);
    mcu::enter(mcu::Path::kOtherIsa);
  }
  const Int8Loops* loops = int8_loops_for(isa_for_width(isa, filter.outputs));
  const Problem problem{window.rows().taps() * filter.width};
  apply(filter, window, pixels,
        loops != nullptr && variant_takes(kInt8Variants, isa, problem) ? loops : nullptr);
}

template <typename T, typename Sum>
struct Depthwise {
  static bool measure(std::span<const std::byte> params, Footprint& footprint) {
    const auto* p = verified<fb::Depthwise>(params);
    if (p == nullptr) return false;
    const Count outputs = Count(p->channels()) * p->multiplier();
    if (!measure_window(*p->window(), p->channels(), outputs, sizeof(T), footprint)) return false;
    footprint.inputs[1] = Extent::of<T>(count_taps(*p->window()) * outputs);
    if (p->has_bias()) footprint.inputs[2] = Extent::of<Sum>(outputs);
    if constexpr (std::is_integral_v<T>)
      return measure_requantization(p->requantization(), outputs, 3, footprint);
    return true;
  }

  // The work for one pixel equals the number of weights, which the footprint already bounds, so the
  // 32-bit product cannot overflow.
  static Tiling tiling(const fb::Window& window, std::uint32_t outputs) {
    return Tiling::by_work(pixels_to_compute(window),
                           window.rows().taps() * window.columns().taps() * outputs);
  }
  static std::uint32_t count_tiles(const Call& call) {
    const auto& p = params_of<fb::Depthwise>(call);
    return tiling(*p.window(), p.channels() * p.multiplier()).tiles();
  }

  static Filter<T, Sum> operands_of(const Call& call, const fb::Depthwise& p) {
    const std::uint32_t multiplier = p.multiplier();
    const std::uint32_t outputs = p.channels() * multiplier;
    const std::uint32_t width = p.window()->columns().taps();
    return {call.in<T>(0), call.in<T>(1), call.in<Sum>(2), call.out<T>(), outputs,
            multiplier,    width};
  }
};

struct FloatDepthwise : Depthwise<float, float> {
  static Status run(const Call& call, Range tiles) {
    const auto& p = params_of<fb::Depthwise>(call);
    const FloatFilter filter{operands_of(call, p), p.min(), p.max()};
    filter_with_best(filter, *p.window(), tiling(*p.window(), filter.outputs).items_of(tiles),
                     call.isa);
    return {};
  }
};

struct Int8Depthwise : Depthwise<std::int8_t, std::int32_t> {
  static Status run(const Call& call, Range tiles) {
    const auto& p = params_of<fb::Depthwise>(call);
    // Read the fields of `p` before building `filter`. Otherwise each store to `filter` would force
    // the compiler to reload the FlatBuffer's field offsets.
    const fb::Window& window = *p.window();
    const fb::Requantization& requantization = *p.requantization();
    const std::int8_t input_zero_point = p.input_zero_point();
    const std::int8_t weight_zero_point = p.weight_zero_point();
    const Int8Filter filter{operands_of(call, p), input_zero_point, weight_zero_point,
                            requantizer_of(requantization, call, 3)};
    filter_int8(filter, window, items_to_run(tiling(window, filter.outputs), tiles), call.isa);
    return {};
  }
};

}  // namespace

void filter_with_best(const FloatFilter& filter, const fb::Window& window, Range pixels, Isa isa) {
  apply(filter, window, pixels, float_loops_for(isa_for_width(isa, filter.outputs)));
}

void filter_with_best(const Int8Filter& filter, const fb::Window& window, Range pixels, Isa isa) {
  filter_int8(filter, window, pixels, isa);
}

}  // namespace ingot::kernels::depthwise

#include "kernels/depthwise/entries.def"
