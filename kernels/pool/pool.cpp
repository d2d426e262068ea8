// The pooling kernels: their footprints, portable definition and choice of variant.
#include "kernels/entry/entry.h"
#include "kernels/mcu/paths.h"
#include "kernels/pool/pool_generated.h"
#include "kernels/pool/rules.h"

namespace ingot::kernels::pool {
namespace {

using namespace portable;

// The maximum number of taps in a window, which keeps a sum of int8 inputs within an int32.
constexpr std::uint32_t kMostTaps = 1 << 23;

template <typename Rule>
[[gnu::flatten]] void pool_portable(const Pooling& p, const Stretch& s) {
  using T = typename Rule::Element;
  for (std::uint32_t pixel = s.pixels.begin; pixel < s.pixels.end; ++pixel) {
    for (std::uint32_t c = 0; c < p.channels; ++c) {
      const T* channel = reinterpret_cast<const T*>(p.image) + c;
      auto total = Rule::kStart;
      for (std::uint32_t y = s.tap_rows.begin; y < s.tap_rows.end; ++y) {
        std::size_t at = s.at(pixel, y, s.tap_columns.begin);
        for (std::uint32_t left = s.tap_columns.size(); left != 0; --left, at += s.column_step)
          total = Rule::add(p, total, decltype(total){channel[at]});
      }
      reinterpret_cast<T*>(p.output)[std::size_t{pixel} * p.channels + c] =
          static_cast<T>(Rule::finish(p, total));
    }
  }
}

std::uint32_t count_divisor(const fb::Pool& p, const Stretch& s) {
  if (!p.counts_padding()) return s.taps();
  const fb::Sweep& rows = p.window()->rows();
  const fb::Sweep& columns = p.window()->columns();
  return taps_within(rows, s.row, rows.before(), p.rows_after()).size() *
         taps_within(columns, s.column, columns.before(), p.columns_after()).size();
}

template <typename Rule, Loop Loops::* kVariant>
struct Pool {
  static bool measure(std::span<const std::byte> params, Footprint& footprint) {
    const auto* p = verified<fb::Pool>(params);
    if (p == nullptr) return false;
    const Count channels = p->channels();
    return measure_window(*p->window(), channels, channels, sizeof(typename Rule::Element),
                          footprint) &&
           count_taps(*p->window()).value() <= kMostTaps && p->lowest() <= p->highest() &&
           std::max(p->rows_after(), p->columns_after()) <= INT32_MAX;
  }

  static Tiling tiling(const fb::Pool& p) {
    return Tiling::by_work(pixels_to_compute(*p.window()), count_taps(*p.window()) * p.channels());
  }
  static std::uint32_t count_tiles(const Call& call) {
    return tiling(params_of<fb::Pool>(call)).tiles();
  }

  static Status run(const Call& call, Range tiles) {
    const auto& p = params_of<fb::Pool>(call);
    const Loops* loops = loops_for(call.isa);
    if (std::is_same_v<Rule, Int8Mean> && loops != nullptr &&
        !variant_takes(kInt8MeanVariants, call.isa, Problem::of(p, 0)))
      loops = nullptr;
    Pooling pooling{
        call.inputs[0], call.output,          p.channels(),          p.min(),  p.max(), p.lowest(),
        p.highest(),    p.input_zero_point(), p.output_zero_point(), p.scale()};
    for_each_stretch(*p.window(), p.channels(), items_to_run(tiling(p), tiles),
                     [&](const Stretch& s) {
                       pooling.divisor = std::max<std::uint32_t>(count_divisor(p, s), 1);
                       if constexpr (mcu::kHasVariant) {
                         if (call.isa == mcu::kIsa && pool_on_mcu<Rule>(pooling, s)) return;
                         mcu::enter(mcu::Path::kPortablePool);
                       }
                       (loops != nullptr ? loops->*kVariant : pool_portable<Rule>)(pooling, s);
                     });
    return {};
  }
};

}  // namespace
}  // namespace ingot::kernels::pool

#include "kernels/pool/entries.def"
