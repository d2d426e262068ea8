// The elementwise and softmax kernels for int16, and the family's entries.
#include "format/structure.h"
#include "kernels/elementwise/rows.h"
#include "kernels/entry/entry.h"
#include "kernels/int16/curves.h"
#include "kernels/int16/kernels.h"
#include "kernels/layout/tiling.h"
#include "kernels/math/fixed_math.h"

namespace ingot::kernels::int16 {
namespace {

// One copy of `scale` for all the loops that learn their rounding when they run.
[[gnu::noinline]] std::int64_t scale_as(fb::WideRounding rounding, std::int64_t x,
                                        std::int32_t multiplier, std::int32_t shift) {
  return scale(rounding, x, multiplier, shift);
}

template <Function kFunction>
struct Binary {
  static constexpr elementwise::Widths kWidths{{2, 2, 0}, 2};
  static constexpr bool kSums = kFunction == Function::kAdd || kFunction == Function::kSub;

  static std::int64_t apply(const Factors& f, std::int64_t a, std::int64_t b) {
    const auto times = [&](std::size_t i, std::int64_t x) {
      return scale_as(f.rounding, x, f.multipliers[i], f.shifts[i]);
    };
    if constexpr (kSums) {
      const std::int64_t sign = kFunction == Function::kAdd ? 1 : -1;
      if (f.rounding == fb::WideRounding::Twice)
        return times(2, times(0, a << kHeadroomBits) + sign * times(1, b << kHeadroomBits));
      return scale_as(f.rounding, a * f.multipliers[0] + sign * b * f.multipliers[1], 1,
                      f.shifts[2]);
    } else if constexpr (kFunction == Function::kSquaredDifference) {
      const std::int64_t difference = times(0, a) - times(1, b);
      return times(2, multiply_wrapping(difference, difference));
    }
    return kFunction == Function::kPrelu && a >= 0 ? times(0, a) : times(2, a * b);
  }

  static bool portable_row(const elementwise::Row& row) {
    const Factors f = *static_cast<const Factors*>(row.context);
    const auto* a = reinterpret_cast<const std::int16_t*>(row.inputs[0]);
    const auto* b = reinterpret_cast<const std::int16_t*>(row.inputs[1]);
    for (std::size_t i = 0; i < row.count; ++i) {
      reinterpret_cast<std::int16_t*>(row.output)[i] = static_cast<std::int16_t>(f.limits(apply(
          f, a[i * row.strides[0]] - f.a_zero_point, b[i * row.strides[1]] - f.b_zero_point)));
    }
    return true;
  }

  [[gnu::cold]] static bool measure(std::span<const std::byte> params, Footprint& footprint) {
    const auto* p = verified<fb::Int16Binary>(params);
    if (p == nullptr || p->multipliers()->size() != 3 || p->shifts()->size() != 3 ||
        !is_sound(p->requantization()))
      return false;
    const bool rounds_twice = p->requantization()->rounding() == fb::WideRounding::Twice;
    if (rounds_twice && (p->a_zero_point() != 0 || p->b_zero_point() != 0)) return false;
    for (std::uint32_t i = 0; i < 3; ++i) {
      const std::int32_t multiplier = p->multipliers()->Get(i);
      const std::int32_t shift = p->shifts()->Get(i);
      const bool halves = shift < 0 || (shift == 0 && multiplier <= 1 << 30);
      if (multiplier < 0 || (rounds_twice && kSums && i != 2 && !halves)) return false;
    }
    return elementwise::measure_rows(span_of(p->axes()), kWidths, footprint);
  }

  static std::uint32_t count_tiles(const Call& call) {
    return elementwise::count_row_tiles(span_of(params_of<fb::Int16Binary>(call).axes()));
  }

  static Status run(const Call& call, Range tiles) {
    const auto& p = params_of<fb::Int16Binary>(call);
    const Factors factors{p.multipliers()->data(),
                          p.shifts()->data(),
                          p.a_zero_point(),
                          p.b_zero_point(),
                          p.requantization()->rounding(),
                          Limits::of(*p.requantization())};
    elementwise::RowFunction row = portable_row;
    if constexpr (kFunction <= Function::kMul) {
      if (binary_obstacle({}, {factors.rounding}) == Obstacle::kNone) {
        if constexpr (mcu::kHasVariant) {
          if (is_mcu(call.isa)) row = combine_on_mcu<kFunction>;
        }
        if (const Loops* loops = loops_for(call.isa))
          row = loops->rows[static_cast<std::size_t>(kFunction)];
      }
    }
    return elementwise::run_rows(call, span_of(p.axes()), kWidths, row, tiles, &factors);
  }
};

// What the kernels that map each of `count` elements share.
template <typename Params, typename In, typename Out>
struct Mapping {
  static Tiling tiling(const Call& call) {
    return Tiling::by_work(params_of<Params>(call).count(), 1);
  }
  static std::uint32_t count_tiles(const Call& call) { return tiling(call).tiles(); }

  static void measure_elements(const Params& p, Footprint& footprint) {
    footprint.inputs[0] = {p.count(), sizeof(In), sizeof(In) == sizeof(Out)};
    footprint.output = Extent::of<Out>(p.count());
    footprint.work = p.count();
  }
  static Status map(const Call& call, Range tiles, auto function) {
    const Range items = tiling(call).items_of(tiles);
    std::transform(call.in<In>(0) + items.begin, call.in<In>(0) + items.end,
                   call.out<Out>() + items.begin, function);
    return {};
  }
};

template <typename In, typename Out>
struct Rescale : Mapping<fb::Int16Rescale, In, Out> {
  [[gnu::cold]] static bool measure(std::span<const std::byte> params, Footprint& footprint) {
    const auto* p = verified<fb::Int16Rescale>(params);
    if (p == nullptr || p->rounding() > fb::WideRounding::MAX || p->min() > p->max()) return false;
    Rescale::measure_elements(*p, footprint);
    return true;
  }

  static Status run(const Call& call, Range tiles) {
    const auto& p = params_of<fb::Int16Rescale>(call);
    if constexpr (mcu::kHasVariant && sizeof(In) <= 2 && sizeof(Out) <= 2 && std::is_signed_v<In> &&
                  std::is_signed_v<Out>) {
      const Range items = Rescale::tiling(call).items_of(tiles);
      if (is_mcu(call.isa) && RescaleProblem::of(p, 0).is_plain && items.size() != 0) {
        rescale_on_mcu(p, call.in<In>(0) + items.begin, items.size(),
                       call.out<Out>() + items.begin);
        return {};
      }
    }
    const std::array<fixed::Factor, 2> factors{
        {{p.multiplier(), p.shift()}, {p.negative_multiplier(), p.negative_shift()}}};
    return Rescale::map(call, tiles,
                        [&, rounding = p.rounding(), zero_point = p.input_zero_point(),
                         limits = Limits{p.zero_point(), p.min(), p.max()}](In input) {
                          const std::int64_t x = std::int64_t{input} - zero_point;
                          const auto [multiplier, shift] = factors[x < 0 ? 1 : 0];
                          return static_cast<Out>(limits(scale_as(rounding, x, multiplier, shift)));
                        });
  }
};

template <CurveKind kKind>
struct Curve : Mapping<fb::Int16Curve, std::int16_t, std::int16_t> {
  [[gnu::cold]] static bool measure(std::span<const std::byte> params, Footprint& footprint) {
    const auto* p = verified<fb::Int16Curve>(params);
    if (p == nullptr || p->shift() > 30) return false;
    measure_elements(*p, footprint);
    footprint.inputs[1] =
        Extent::of<std::int16_t>(kKind == CurveKind::kTable ? kTableEntries : kSigmoidEntries);
    return true;
  }

  static Status run(const Call& call, Range tiles) {
    const auto& p = params_of<fb::Int16Curve>(call);
    const auto* const table = call.in<std::int16_t>(1);
    if constexpr (kKind == CurveKind::kTable &&
                  (mcu::kIsa == Isa::kDsp || mcu::kIsa == Isa::kHelium)) {
      if (const Range items = tiling(call).items_of(tiles); is_mcu(call.isa) && items.size() != 0) {
        interpolate_on_mcu(table, call.in<std::int16_t>(0) + items.begin, items.size(),
                           call.out<std::int16_t>() + items.begin);
        return {};
      }
    }
    return map(call, tiles, [=, multiplier = p.multiplier(), shift = p.shift()](std::int16_t x) {
      if constexpr (kKind == CurveKind::kTable) return interpolate(table, x);
      return squash<kKind>(table, (x * multiplier + (1 << shift >> 1)) >> shift);
    });
  }
};

void normalize_line(const fb::Int16Softmax& p, std::span<const std::int16_t> line,
                    const std::int16_t* tables, std::int16_t* results) {
  const std::int32_t largest = std::ranges::max(line);
  const fixed::Factor factor{p.multiplier(), p.shift()};
  std::uint32_t sum = 0;
  for (std::size_t i = 0; i < line.size(); ++i) {
    const std::int32_t below =
        scale_rounding_twice(line[i] - largest, factor.multiplier, factor.shift);
    results[i] = interpolate(tables, saturated(std::min<std::int32_t>(below, 0) + INT16_MAX));
    sum += static_cast<std::uint32_t>(results[i]);
  }
  // The sum is brought to the range from 1 to 2, in units of 2^-16, for the table of reciprocals.
  sum = std::clamp<std::uint32_t>(sum, 2, INT32_MAX);
  const int zeros = std::countl_zero(sum);
  const auto normal = static_cast<std::int32_t>(((sum << (zeros - 1)) + (1U << 13)) >> 14);
  const std::int32_t reciprocal =
      interpolate(tables + kTableEntries, saturated(normal - (3 << 15)));
  for (std::int16_t& y : std::span(results, line.size()))
    y = saturated(std::max<std::int32_t>(((y * reciprocal >> (30 - zeros)) + 1) >> 1, 0));
}

void normalize_line(const fb::Int16Softmax& /*p*/, std::span<const std::int8_t> line,
                    const std::int32_t* powers, std::int16_t* results) {
  const std::int8_t largest = std::ranges::max(line);
  const auto power_of = [&](std::int8_t x) { return powers[largest - x] & INT32_MAX; };
  std::uint32_t sum = 0;
  for (const std::int8_t x : line) {
    sum = std::min<std::uint32_t>(
        sum + static_cast<std::uint32_t>(shift_right_rounded(power_of(x), 12)), INT32_MAX);
  }
  const int zeros = std::countl_zero(sum | 1U << 19);
  const std::int32_t reciprocal = fixed::reciprocal<31>(sum << zeros | 1U << 31);
  for (const std::int8_t x : line) {
    *results++ = saturated(
        shift_right_rounded(multiply_fraction(reciprocal, power_of(x)), 27 - zeros) + INT16_MIN);
  }
}

template <typename In>
struct Softmax {
  using Table = std::conditional_t<sizeof(In) == 1, std::int32_t, std::int16_t>;

  static Tiling tiling(const fb::Int16Softmax& p) { return Tiling::by_work(p.lines(), p.count()); }

  [[gnu::cold]] static bool measure(std::span<const std::byte> params, Footprint& footprint) {
    const auto* p = verified<fb::Int16Softmax>(params);
    if (p == nullptr) return false;
    footprint.work = Count(p->lines()) * p->count();
    footprint.inputs[0] = Extent::of<In>(footprint.work);
    footprint.inputs[1] = Extent::of<Table>(sizeof(In) == 1 ? 256 : 2 * kTableEntries);
    footprint.output = Extent::of<std::int16_t>(footprint.work);
    return true;
  }
  static std::uint32_t count_tiles(const Call& call) {
    return tiling(params_of<fb::Int16Softmax>(call)).tiles();
  }
  static Status run(const Call& call, Range tiles) {
    const auto& p = params_of<fb::Int16Softmax>(call);
    const Range lines = tiling(p).items_of(tiles);
    for (std::size_t line = lines.begin; line < lines.end; ++line) {
      normalize_line(p, std::span(call.in<In>(0) + line * p.count(), p.count()), call.in<Table>(1),
                     call.out<std::int16_t>() + line * p.count());
    }
    return {};
  }
};

}  // namespace
}  // namespace ingot::kernels::int16

#include "kernels/int16/entries.def"
