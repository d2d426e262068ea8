// The entries that compute on quantised int8.
#include "kernels/elementwise/quantized.h"
#include "kernels/common/entry.h"
#include "kernels/common/requantize_params.h"
#include "kernels/elementwise/quantized_functions.h"
#include "kernels/elementwise/quantized_generated.h"
#include "kernels/elementwise/rows.h"

namespace ingot::kernels::elementwise {
namespace {

constexpr Widths kWidths{{1, 1, 0}, 1};

template <QuantizedFunction kFunction>
bool portable_row(const Row& row) {
  const Quantized q = *static_cast<const Quantized*>(row.context);
  const auto* a = reinterpret_cast<const std::int8_t*>(row.inputs[0]);
  const auto* b = reinterpret_cast<const std::int8_t*>(row.inputs[1]);
  for (std::size_t i = 0; i < row.count; ++i) {
    row.output[i] = static_cast<std::byte>(apply_quantized<kFunction, Requantizer, std::int32_t>(
        q, q.factors, a[i * row.strides[0]] - q.a_zero_point,
        b[i * row.strides[1]] - q.b_zero_point));
  }
  return true;
}

Tiling lookup_tiling(const Call& call) {
  return Tiling::by_work(params_of<fb::Lookup>(call).count(), 1);
}

}  // namespace

template <QuantizedFunction kFunction>
bool QuantizedMap<kFunction>::measure(std::span<const std::byte> params, Footprint& footprint) {
  const auto* p = verified<fb::QuantizedElementwise>(params);
  if (p == nullptr || p->multipliers()->size() != 3 || p->shifts()->size() != 3 ||
      !is_valid(*p->requantization()))
    return false;
  const bool sums = kFunction == QuantizedFunction::kAdd || kFunction == QuantizedFunction::kSub;
  for (std::uint32_t i = 0; i < 3 && p->requantization()->rounding() == fb::Rounding::Twice; ++i) {
    const std::int32_t shift = p->shifts()->Get(i);
    if (p->multipliers()->Get(i) < 0 || shift < -31 || shift > (sums ? 0 : 31)) return false;
  }
  return measure_rows(span_of(p->axes()), kWidths, footprint);
}

template <QuantizedFunction kFunction>
std::uint32_t QuantizedMap<kFunction>::count_tiles(const Call& call) {
  return count_row_tiles(span_of(params_of<fb::QuantizedElementwise>(call).axes()));
}

template <QuantizedFunction kFunction>
Status QuantizedMap<kFunction>::run(const Call& call, Range tiles) {
  const auto& p = params_of<fb::QuantizedElementwise>(call);
  Quantized q{p.a_zero_point(), p.b_zero_point()};
  for (std::size_t i = 0; i < q.factors.size(); ++i) {
    q.factors[i] =
        requantizer_of(*p.requantization(), p.multipliers()->data() + i, p.shifts()->data() + i);
    q.factors[i].per_channel = false;
  }
  const Loops* loops = loops_for(call.isa);
  const RowFunction row = loops != nullptr
                              ? loops->quantized_rows[static_cast<std::size_t>(kFunction)]
                              : portable_row<kFunction>;
  return run_rows(call, span_of(p.axes()), kWidths, row, tiles, &q);
}

template struct QuantizedMap<QuantizedFunction::kAdd>;
template struct QuantizedMap<QuantizedFunction::kSub>;
template struct QuantizedMap<QuantizedFunction::kMul>;
template struct QuantizedMap<QuantizedFunction::kPrelu>;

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
  if (const Loops* loops = loops_for(call.isa))
    rest.begin += loops->look_up(table, input + rest.begin, rest.size(), output + rest.begin);
  for (std::uint32_t i = rest.begin; i < rest.end; ++i) output[i] = table[input[i]];
  return {};
}

}  // namespace ingot::kernels::elementwise
