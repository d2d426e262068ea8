// The SIMD inner loops of the float32 and quantised int8 elementwise functions.
#include "kernels/elementwise/loops.h"
#include "kernels/simd/begin.h"
// The headers below are compiled for this instruction set, so they must follow begin.h.
#include "kernels/elementwise/float_functions.h"
#include "kernels/elementwise/quantized_functions.h"
#include "kernels/simd/requantize.h"

namespace ingot::kernels::elementwise::INGOT_ISA {
namespace {

using namespace simd::INGOT_ISA;

template <typename Function>
[[gnu::flatten]] bool float_row(const Row& shared) {
  const Row row = shared;  // A local copy, which the output stores cannot alias.
  // A broadcast input is first expanded to a whole vector, whose pointer then never advances. The
  // main loop therefore needs no branch for broadcasting.
  std::array<std::array<float, kLanes>, Function::kArity> repeated;
  std::array<const float*, Function::kArity> inputs;
  INGOT_UNROLL
  for (std::size_t i = 0; i < Function::kArity; ++i) {
    inputs[i] = reinterpret_cast<const float*>(row.inputs[i]);
    if (row.strides[i] != 0) continue;
    store(repeated[i].data(), F32(*inputs[i]));
    inputs[i] = repeated[i].data();
  }
  for_each_vector(row.count, [&](std::uint32_t at, std::uint32_t lanes) {
    F32 x[3] = {0.0F, 0.0F, 0.0F};
    INGOT_UNROLL
    for (std::size_t i = 0; i < Function::kArity; ++i) {
      x[i] = load(inputs[i], lanes);
      inputs[i] += std::size_t{row.strides[i]} * kLanes;
    }
    store(reinterpret_cast<float*>(row.output) + at, Function::apply(x[0], x[1], x[2]), lanes);
  });
  return true;
}

template <typename... Functions>
consteval auto rows_of(FunctionList<Functions...> /*list*/) {
  return std::array<RowFunction, sizeof...(Functions)>{float_row<Functions>...};
}

constexpr auto kFloatRows = rows_of(VectorFunctions{});

template <QuantizedFunction kFunction>
[[gnu::flatten]] bool quantized_row(const Row& shared) {
  const Row row = shared;
  const Quantized q = *static_cast<const Quantized*>(row.context);
  const std::array<VectorRequantizer, 3> factors{
      {{q.factors[0], 0, kLanes}, {q.factors[1], 0, kLanes}, {q.factors[2], 0, kLanes}}};
  for_each_vector(row.count, [&](std::uint32_t at, std::uint32_t lanes) {
    const auto input = [&](std::size_t i) {
      const auto* elements = reinterpret_cast<const std::int8_t*>(row.inputs[i]);
      return row.strides[i] != 0 ? load(elements + at, lanes) : I32(*elements);
    };
    store(reinterpret_cast<std::int8_t*>(row.output) + at,
          apply_quantized<kFunction>(q, factors, input(0) - q.a_zero_point,
                                     input(1) - q.b_zero_point),
          lanes);
  });
  return true;
}

// `Integer` is the type on the side that is not float.
template <Conversion kConversion, typename Integer>
[[gnu::flatten]] bool conversion_row(const Row& shared) {
  const Row row = shared;
  constexpr bool kHasScale = kConversion != Conversion::kInt32ToFloat;
  if (row.strides[0] == 0 || (kHasScale && (row.strides[1] | row.strides[2]) != 0)) return false;
  const F32 scale = kHasScale ? *reinterpret_cast<const float*>(row.inputs[1]) : 1.0F;
  const std::int32_t zero_point =
      kHasScale ? *reinterpret_cast<const std::int32_t*>(row.inputs[2]) : 0;
  if (zero_point != static_cast<Integer>(zero_point)) return false;
  for_each_vector(row.count, [&](std::uint32_t at, std::uint32_t lanes) {
    if constexpr (kConversion == Conversion::kQuantizeEven) {
      // The comparison sends a NaN to the lowest value, and adding 1.5 * 2^23 rounds to even.
      const F32 steps = load(reinterpret_cast<const float*>(row.inputs[0]) + at, lanes) / scale;
      using Limits = std::numeric_limits<Integer>;

      const F32 bounded =
          select(F32(-0x1p17F) < steps, at_most(steps, F32(0x1p17F)), F32(-0x1p17F));
      const I32 shifted = bits_of(bounded + 0x1.8p23F) + (zero_point - 0x4B40'0000);
      store(reinterpret_cast<Integer*>(row.output) + at,
            at_most(at_least(shifted, I32(Limits::min())), I32(Limits::max())), lanes);
    } else {
      const F32 whole =
          to_float(load(reinterpret_cast<const Integer*>(row.inputs[0]) + at, lanes) - zero_point);
      store(reinterpret_cast<float*>(row.output) + at, kHasScale ? whole * scale : whole, lanes);
    }
  });
  return true;
}

[[gnu::flatten]] bool select_row(const Row& shared) {
  const Row row = shared;
  for_each_vector(row.count, [&](std::uint32_t at, std::uint32_t lanes) {
    const auto input = [&](std::size_t i, const auto* elements) {
      return row.strides[i] != 0 ? load(elements + at, lanes) : I32(*elements);
    };
    const I32 flags = input(0, reinterpret_cast<const std::int8_t*>(row.inputs[0]));
    store(reinterpret_cast<std::int32_t*>(row.output) + at,
          select(I32(0) < (flags & 0xFF),
                 input(1, reinterpret_cast<const std::int32_t*>(row.inputs[1])),
                 input(2, reinterpret_cast<const std::int32_t*>(row.inputs[2]))),
          lanes);
  });
  return true;
}

}  // namespace

constinit const Loops kLoops{
    kFloatRows.data(),
    {quantized_row<QuantizedFunction::kAdd>, quantized_row<QuantizedFunction::kSub>,
     quantized_row<QuantizedFunction::kMul>, quantized_row<QuantizedFunction::kPrelu>},
    {conversion_row<Conversion::kQuantizeEven, std::int8_t>,
     conversion_row<Conversion::kDequantize, std::int8_t>,
     conversion_row<Conversion::kInt32ToFloat, std::int32_t>,
     conversion_row<Conversion::kQuantizeEven, std::int16_t>,
     conversion_row<Conversion::kDequantize, std::int16_t>},
    select_row,
    look_up};

}  // namespace ingot::kernels::elementwise::INGOT_ISA

INGOT_SIMD_END
