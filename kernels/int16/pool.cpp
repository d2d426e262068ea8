// Pooling of int16 images, which also serves for sums, means and maxima along an axis.
#include "format/structure.h"
#include "kernels/entry/entry.h"
#include "kernels/int16/kernels.h"
#include "kernels/layout/tiling.h"
#include "kernels/layout/window.h"

namespace ingot::kernels::int16 {
namespace {

Tiling pool_tiling(const fb::Int16Pool& p) {
  return Tiling::by_work(pixels_to_compute(*p.window()), count_taps(*p.window()) * p.channels());
}

void fold_taps(Isa isa, const Fold& f) {
  if constexpr (mcu::kHasVariant) {
    if (is_mcu(isa)) return fold_on_mcu(f);
  }
  if (const Loops* loops = loops_for(isa)) return loops->fold(f);
  for (std::size_t n = 0; n < f.count; ++n) {
    for (std::size_t i = 0; i < f.taps; ++i) {
      const std::int32_t x = f.inputs[i * f.stride + n];
      f.totals[n] = f.takes_max ? std::max(f.totals[n], x)
                                : static_cast<std::int32_t>(std::int64_t{f.totals[n]} + x);
    }
  }
}

void pool_pixel(const Call& call, const fb::Int16Pool& p, const Stretch& s, std::uint32_t pixel) {
  const fb::Int16Fold fold = p.fold();
  const Limits limits = Limits::of(*p.requantization());
  const std::uint32_t channels = p.channels();
  const std::uint32_t taps = s.taps();
  std::array<std::int32_t, 32> totals;
  for (std::uint32_t first = 0; first < channels; first += totals.size()) {
    const std::uint32_t count = std::min<std::uint32_t>(totals.size(), channels - first);
    totals.fill(fold == fb::Int16Fold::Max ? INT16_MIN : 0);
    for (std::uint32_t y = s.tap_rows.begin; taps != 0 && y < s.tap_rows.end; ++y) {
      fold_taps(call.isa, {call.in<std::int16_t>(0) + s.at(pixel, y, s.tap_columns.begin) + first,
                           s.column_step, s.tap_columns.size(), count, fold == fb::Int16Fold::Max,
                           totals.data()});
    }
    std::int16_t* results = call.out<std::int16_t>() + std::size_t{pixel} * channels + first;
    for (const std::int32_t total : std::span(totals).first(count)) {
      std::int64_t y = total;
      if (fold == fb::Int16Fold::Sum) {
        y = scale(p.requantization()->rounding(), y - std::int64_t{p.input_zero_point()} * taps,
                  p.multiplier(), p.shift());
      } else if (fold == fb::Int16Fold::Mean && taps != 0) {
        const std::uint32_t size = (static_cast<std::uint32_t>(y < 0 ? -y : y) + taps / 2) / taps;
        y = y < 0 ? -std::int64_t{size} : std::int64_t{size};
      }
      *results++ = static_cast<std::int16_t>(limits(y));
    }
  }
}

}  // namespace

bool Pool::measure(std::span<const std::byte> params, Footprint& footprint) {
  const auto* p = verified<fb::Int16Pool>(params);
  return p != nullptr && p->fold() <= fb::Int16Fold::MAX && is_sound(p->requantization()) &&
         measure_window(*p->window(), p->channels(), p->channels(), 2, footprint);
}

std::uint32_t Pool::count_tiles(const Call& call) {
  return pool_tiling(params_of<fb::Int16Pool>(call)).tiles();
}

Status Pool::run(const Call& call, Range tiles) {
  const auto& p = params_of<fb::Int16Pool>(call);
  for_each_stretch(*p.window(), p.channels(), pool_tiling(p).items_of(tiles),
                   [&](const Stretch& s) {
                     for (std::uint32_t pixel = s.pixels.begin; pixel < s.pixels.end; ++pixel)
                       pool_pixel(call, p, s, pixel);
                   });
  return {};
}

}  // namespace ingot::kernels::int16
