// The elementwise kernels for quantised int8 inputs, and the byte look-up kernel.
#include "kernels/elementwise/quantized.h"
#include "kernels/elementwise/quantized_functions.h"
#include "kernels/elementwise/quantized_generated.h"
#include "kernels/elementwise/rows.h"
#include "kernels/entry/entry.h"
#include "kernels/entry/requantize_params.h"
#include "kernels/mcu/isa.h"

namespace ingot::kernels::elementwise {
namespace {

using namespace portable;

constexpr Widths kWidths{{1, 1, 0}, 1};

// Computes one row by calling `function(q, a, b)` for each pair of inputs. `a` and `b` have had
// their zero points subtracted, and `function` returns the final int8 value to store.
template <typename Function>
bool map_row(const Row& row, Function function) {
  const Quantized q = *static_cast<const Quantized*>(row.context);
  const auto* a = reinterpret_cast<const std::int8_t*>(row.inputs[0]);
  const auto* b = reinterpret_cast<const std::int8_t*>(row.inputs[1]);
  for (std::size_t i = 0; i < row.count; ++i) {
    row.output[i] = static_cast<std::byte>(function(q, a[i * row.strides[0]] - q.a_zero_point,
                                                    b[i * row.strides[1]] - q.b_zero_point));
  }
  return true;
}

template <QuantizedFunction kFunction>
bool portable_row(const Row& row) {
  return map_row(row, [](const Quantized& q, std::int32_t a, std::int32_t b) {
    return apply_quantized<kFunction, Requantizer, std::int32_t>(q, q.factors, a, b);
  });
}

// Validates `p` and fills in `footprint`. `has_headroom` is set for a function that shifts its
// inputs left before it scales them. No factor of such a function may have a positive shift.
bool measure_map(const fb::QuantizedElementwise* p, bool has_headroom, Footprint& footprint) {
  if (p == nullptr || p->multipliers()->size() != 3 || p->shifts()->size() != 3 ||
      !is_valid(*p->requantization()))
    return false;
  for (std::uint32_t i = 0; i < 3 && p->requantization()->rounding() == fb::Rounding::Twice; ++i) {
    const std::int32_t shift = p->shifts()->Get(i);
    if (p->multipliers()->Get(i) < 0 || shift < -31 || shift > (has_headroom ? 0 : 31))
      return false;
  }
  return measure_rows(span_of(p->axes()), kWidths, footprint);
}

Axes quantized_axes_of(const Call& call) {
  return span_of(params_of<fb::QuantizedElementwise>(call).axes());
}

Status run_map(const Call& call, RowFunction row, Range tiles) {
  const auto& p = params_of<fb::QuantizedElementwise>(call);
  Quantized q{p.a_zero_point(), p.b_zero_point()};
  for (std::size_t i = 0; i < q.factors.size(); ++i) {
    q.factors[i] =
        requantizer_of(*p.requantization(), p.multipliers()->data() + i, p.shifts()->data() + i);
    q.factors[i].per_channel = false;
  }
  return run_rows(call, quantized_axes_of(call), kWidths, row, tiles, &q);
}

Tiling lookup_tiling(const Call& call) {
  return Tiling::by_work(params_of<fb::Lookup>(call).count(), 1);
}

}  // namespace

template <QuantizedFunction kFunction>
bool QuantizedMap<kFunction>::measure(std::span<const std::byte> params, Footprint& footprint) {
  const bool sums = kFunction == QuantizedFunction::kAdd || kFunction == QuantizedFunction::kSub;
  return measure_map(verified<fb::QuantizedElementwise>(params), sums, footprint);
}

template <QuantizedFunction kFunction>
std::uint32_t QuantizedMap<kFunction>::count_tiles(const Call& call) {
  return count_row_tiles(quantized_axes_of(call));
}

template <QuantizedFunction kFunction>
Status QuantizedMap<kFunction>::run(const Call& call, Range tiles) {
  if constexpr (mcu::kHasVariant) {
    if (call.isa == mcu::kIsa) {
      const bool rounds_twice =
          params_of<fb::QuantizedElementwise>(call).requantization()->rounding() ==
          fb::Rounding::Twice;
      if (rounds_twice) return run_map(call, rounding_twice_on_mcu<kFunction>, tiles);
      // With no FPU, nearly all the time goes into the library's float arithmetic either way.
      if (mcu::kIsa != Isa::kScalar)
        return run_map(call, rounding_to_even_on_mcu<kFunction>, tiles);
    }
  }
  const Loops* loops = loops_for(call.isa);
  const RowFunction row = loops != nullptr
                              ? loops->quantized_rows[static_cast<std::size_t>(kFunction)]
                              : portable_row<kFunction>;
  return run_map(call, row, tiles);
}

template struct QuantizedMap<QuantizedFunction::kAdd>;
template struct QuantizedMap<QuantizedFunction::kSub>;
template struct QuantizedMap<QuantizedFunction::kMul>;
template struct QuantizedMap<QuantizedFunction::kPrelu>;

std::int32_t squared_difference(const Quantized& q, std::int32_t a, std::int32_t b) {
  const std::int64_t difference =
      q.factors[0].scale(a << kSquareHeadroomBits) - q.factors[1].scale(b << kSquareHeadroomBits);
  return q.factors[2].scale(static_cast<std::int32_t>(difference * difference));
}

std::int32_t quotient(const Quantized& q, std::int32_t a, std::int32_t b) {
  constexpr std::int32_t kSaturating = 256;
  if (b < 0) a = -a;
  b = b < 0 ? -b : b;
  const std::int32_t beyond = a < 0 ? -kSaturating : kSaturating;
  if (a == 0 || b == 0) return a == 0 ? 0 : beyond;
  // Shift `a` and `b` left as far as they fit, for precision. `shift` compensates for that below.
  const int a_bits = std::countl_zero(static_cast<std::uint32_t>(a < 0 ? ~a : a)) - 1;
  const int b_bits = std::countl_zero(static_cast<std::uint32_t>(b));
  const std::int32_t ratio = multiply_fraction(
      a << a_bits, fixed::reciprocal<31>(static_cast<std::uint32_t>(b) << b_bits));
  const std::int32_t shift = *q.factors[2].shifts - a_bits - (31 - b_bits);
  if (shift < -31 || shift > 0) return shift > 0 ? beyond : 0;
  return scale_rounding_twice(ratio, *q.factors[2].multipliers, shift);
}

template <TwiceRounded kFunction>
bool PortableQuantizedMap<kFunction>::measure(std::span<const std::byte> params,
                                              Footprint& footprint) {
  const auto* p = verified<fb::QuantizedElementwise>(params);
  return measure_map(p, kFunction == squared_difference, footprint) &&
         p->requantization()->rounding() == fb::Rounding::Twice;
}

template <TwiceRounded kFunction>
std::uint32_t PortableQuantizedMap<kFunction>::count_tiles(const Call& call) {
  return count_row_tiles(quantized_axes_of(call));
}

template <TwiceRounded kFunction>
Status PortableQuantizedMap<kFunction>::run(const Call& call, Range tiles) {
  const RowFunction function = [](const Row& row) {
    return map_row(row, [](const Quantized& q, std::int32_t a, std::int32_t b) {
      return q.factors[2].finish(kFunction(q, a, b));
    });
  };
  return run_map(call, function, tiles);
}

template struct PortableQuantizedMap<squared_difference>;
template struct PortableQuantizedMap<quotient>;

bool Lookup::measure(std::span<const std::byte> params, Footprint& footprint) {
  const auto* p = verified<fb::Lookup>(params);
  if (p == nullptr || p->table()->size() != 256) return false;
  footprint.inputs[0] = {p->count(), 1, true};
  footprint.output = {p->count(), 1};
  footprint.work = p->count();
  return true;
}

std::uint32_t Lookup::count_tiles(const Call& call) { return lookup_tiling(call).tiles(); }

Status Lookup::run(const Call& call, Range tiles) {
  const std::uint8_t* table = params_of<fb::Lookup>(call).table()->data();
  const auto* input = call.in<std::uint8_t>(0);
  auto* output = call.out<std::uint8_t>();
  Range rest = lookup_tiling(call).items_of(tiles);
  if constexpr (mcu::kHasVariant) {
    if (call.isa == mcu::kIsa) {
      look_up_on_mcu(table, input + rest.begin, rest.size(), output + rest.begin);
      return {};
    }
  }
  if (const Loops* loops = loops_for(call.isa))
    rest.begin += loops->look_up(table, input + rest.begin, rest.size(), output + rest.begin);
  for (std::uint32_t i = rest.begin; i < rest.end; ++i) output[i] = table[input[i]];
  return {};
}

}  // namespace ingot::kernels::elementwise
