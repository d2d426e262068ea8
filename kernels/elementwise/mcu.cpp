// The elementwise inner loops for a microcontroller.
#include "kernels/elementwise/loops.h"
#include "kernels/math/float_math.h"
#include "kernels/mcu/factor.h"

#if defined(INGOT_MCU)
namespace ingot::kernels::elementwise {
namespace {

using namespace mcu;

// Stores `function(a, b)` for each vector of a row with two int8 inputs.
template <typename Function>
[[gnu::always_inline]] inline bool map_bytes(const Row& row, Function function) {
  const auto* a = reinterpret_cast<const std::int8_t*>(row.inputs[0]);
  const auto* b = reinterpret_cast<const std::int8_t*>(row.inputs[1]);
  auto* output = reinterpret_cast<std::int8_t*>(row.output);
  // A broadcast input is read again and again from a vector of copies.
  std::array<std::int8_t, kLanes> a_copies;
  std::array<std::int8_t, kLanes> b_copies;
  if (kLanes > 1 && row.strides[0] == 0) a_copies.fill(*a), a = a_copies.data();
  if (kLanes > 1 && row.strides[1] == 0) b_copies.fill(*b), b = b_copies.data();
  const std::size_t a_step = row.strides[0] * kLanes;
  const std::size_t b_step = row.strides[1] * kLanes;
  for_each_vector(row.count, [&](auto lanes) {
    put(lanes, output, function(lanes.load(a), lanes.load(b)));
    a += a_step;
    b += b_step;
  });
  return true;
}

// The same, with the inputs' zero points subtracted. `function` returns a scaled result, which this
// clamps and gives the output's zero point.
template <typename Function>
[[gnu::always_inline]] inline bool map_quantized(const Row& row, Function function) {
  const Quantized& q = *static_cast<const Quantized*>(row.context);
  const mcu::Clamp bound(q.factors[2]);
  return map_bytes(row,
                   [&, a_offset = -q.a_zero_point, b_offset = -q.b_zero_point](Ints a, Ints b) {
                     return bound(function(plus(a, a_offset), plus(b, b_offset)));
                   });
}

// Stores `sum(a, b)` for each vector of two contiguous inputs, requantised by the plain factor `r`.
template <typename Sum>
[[gnu::always_inline]] inline bool map_plainly(const Row& row, const Requantizer& r,
                                               std::size_t first, Sum sum) {
  const auto* a = reinterpret_cast<const std::int8_t*>(row.inputs[first]);
  const auto* b = reinterpret_cast<const std::int8_t*>(row.inputs[1 - first]);
  auto* output = reinterpret_cast<std::int8_t*>(row.output);
  const PlainRequantizer requantize(*r.multipliers, *r.shifts, r.zero_point);
  for_each_vector(row.count, [&](auto lanes) {
    put(lanes, output, requantize(sum(take(lanes, a), take(lanes, b))));
  });
  if (r.high - r.low != UINT8_MAX)
    clamp_bytes(reinterpret_cast<std::int8_t*>(row.output), row.count, r);
  return true;
}

// TFLite scales the input with the coarser steps by exactly one half, which needs no rounding.
bool is_half(const Requantizer& r) { return *r.multipliers == 1 << 30 && *r.shifts == 0; }

// Adds two contiguous inputs, of which input `half` is scaled by one half.
[[gnu::noinline, gnu::flatten]] bool add_to_half(const Row& row, const Quantized& q,
                                                 std::size_t half) {
  const Requantizer& other = q.factors[1 - half];
  const std::int32_t half_offset = -(half == 0 ? q.a_zero_point : q.b_zero_point)
                                   << (kSumHeadroomBits - 1);
  const std::int32_t offset = -(half == 0 ? q.b_zero_point : q.a_zero_point) << kSumHeadroomBits;
  // If the other factor is one half too, (1 - 2^-31) / 2 gives the same results and is plain.
  const Factor factor = is_half(other) ? Factor(INT32_MAX, -1) : Factor(other);
  return map_plainly(row, q.factors[2], half, [&](Ints a, Ints b) {
    return plus(a << (kSumHeadroomBits - 1), half_offset) +
           factor.plainly(plus(b << kSumHeadroomBits, offset));
  });
}

#if defined(INGOT_RISCV)
// Computes a * f0 + b * f1, rounded to even, in fixed point with 18 fraction bits. Both factors
// must be below 8 in magnitude. Truncating them moves the sum by at most 510 of its steps, and
// float32's roundings by 64 more. So only a sum that is close to a tie needs float arithmetic.
[[gnu::noinline, gnu::flatten]] bool add_by_estimate(const Row& row, float f0, float f1) {
  constexpr int kFraction = 18;
  constexpr std::int32_t kOne = 1 << kFraction;
  constexpr std::int32_t kMargin = 600;
  const auto fixed0 = static_cast<std::int32_t>(f0 * kOne);
  const auto fixed1 = static_cast<std::int32_t>(f1 * kOne);
  return map_quantized(row, [=](Ints a, Ints b) {
    const Ints estimate = a * fixed0 + b * fixed1 + (kOne / 2 + kMargin);
    if ((estimate & (kOne - 1)) <= 2 * kMargin) [[unlikely]]
      return round_to_even(to_floats(a) * f0 + to_floats(b) * f1);
    return estimate >> kFraction;
  });
}
#endif

// Returns `x` where `sign` is negative, and `y` elsewhere.
Ints if_negative(Ints sign, Ints x, Ints y) { return y ^ ((x ^ y) & (sign >> 31)); }

}  // namespace

template <QuantizedFunction kFunction>
[[gnu::flatten]] bool rounding_twice_on_mcu(const Row& row) {
  const Quantized& q = *static_cast<const Quantized*>(row.context);
  const auto& factors = q.factors;
  if (row.strides[0] != 0 && row.strides[1] != 0 &&
      is_plain(*factors[2].multipliers, *factors[2].shifts)) {
    if constexpr (kFunction == QuantizedFunction::kMul) {
      return map_plainly(row, factors[2], 0,
                         [a_offset = -q.a_zero_point, b_offset = -q.b_zero_point](Ints a, Ints b) {
                           return plus(a, a_offset) * plus(b, b_offset);
                         });
    }
    const std::size_t half = is_half(factors[0]) ? 0 : 1;
    const Requantizer& other = factors[1 - half];
    if (kFunction == QuantizedFunction::kAdd && is_half(factors[half]) &&
        (is_half(other) || Factor(other).is_plain()))
      return add_to_half(row, q, half);
  }
  return map_quantized(row, [f0 = Factor(factors[0]), f1 = Factor(factors[1]),
                             f2 = Factor(factors[2])](Ints a, Ints b) {
    if constexpr (kFunction == QuantizedFunction::kMul) return f2(a * b);
    if constexpr (kFunction == QuantizedFunction::kPrelu) return if_negative(a, f2(a * b), f0(a));
    const Ints x = f0.shrink(a << kSumHeadroomBits);
    const Ints y = f1.shrink(b << kSumHeadroomBits);
    return f2.shrink(kFunction == QuantizedFunction::kAdd ? x + y : x - y);
  });
}

template <QuantizedFunction kFunction>
[[gnu::flatten]] bool rounding_to_even_on_mcu(const Row& row) {
  const auto& factors = static_cast<const Quantized*>(row.context)->factors;
  const auto scale = [&](std::size_t i) { return as_floats(spread(*factors[i].multipliers)); };
#if defined(INGOT_RISCV)
  constexpr bool kAdds = kFunction == QuantizedFunction::kAdd;
  const auto is_small = [&](std::size_t i) {
    return (*factors[i].multipliers & INT32_MAX) < std::bit_cast<std::int32_t>(8.0F);
  };
  if ((kAdds || kFunction == QuantizedFunction::kSub) && is_small(0) && is_small(1))
    return add_by_estimate(row, scale(0), kAdds ? scale(1) : -scale(1));
#endif
  return map_quantized(row, [f0 = scale(0), f1 = scale(1), f2 = scale(2)](Ints a, Ints b) {
    if constexpr (kFunction == QuantizedFunction::kMul) return round_to_even(to_floats(a * b) * f2);
    if constexpr (kFunction == QuantizedFunction::kPrelu)
      return if_negative(a, round_to_even(to_floats(a * b) * f2), round_to_even(to_floats(a) * f0));
    const Floats x = to_floats(a) * f0;
    const Floats y = to_floats(b) * f1;
    return round_to_even(kFunction == QuantizedFunction::kAdd ? x + y : x - y);
  });
}

template bool rounding_twice_on_mcu<QuantizedFunction::kAdd>(const Row&);
template bool rounding_twice_on_mcu<QuantizedFunction::kSub>(const Row&);
template bool rounding_twice_on_mcu<QuantizedFunction::kMul>(const Row&);
template bool rounding_twice_on_mcu<QuantizedFunction::kPrelu>(const Row&);
template bool rounding_to_even_on_mcu<QuantizedFunction::kAdd>(const Row&);
template bool rounding_to_even_on_mcu<QuantizedFunction::kSub>(const Row&);
template bool rounding_to_even_on_mcu<QuantizedFunction::kMul>(const Row&);
template bool rounding_to_even_on_mcu<QuantizedFunction::kPrelu>(const Row&);

template <bool kTakesLargest>
[[gnu::flatten]] bool int8_extremes_on_mcu(const Row& whole) {
  Row row = whole;
  if (row.strides[0] != 0 && row.strides[1] != 0) {
    // Contiguous inputs are compared as bytes, a vector or a word at a time if the core can.
    const auto* a = reinterpret_cast<const std::int8_t*>(row.inputs[0]);
    const auto* b = reinterpret_cast<const std::int8_t*>(row.inputs[1]);
    auto* output = reinterpret_cast<std::int8_t*>(row.output);
#if defined(INGOT_SCALAR)
    for (std::size_t i = row.count; i-- != 0;)
      AllLanes::store(output + i, kTakesLargest ? larger(a[i], b[i]) : smaller(a[i], b[i]));
    return true;
#endif
    constexpr std::uint32_t kBytes = kIsa == Isa::kHelium ? 16 : 4;
    const std::size_t done = row.count / kBytes * kBytes;
    for (std::uint32_t left = row.count / kBytes; left != 0;
         --left, a += kBytes, b += kBytes, output += kBytes) {
#if defined(INGOT_HELIUM)
      const int8x16_t x = vldrbq_s8(a);
      const int8x16_t y = vldrbq_s8(b);
      vstrbq_s8(output, kTakesLargest ? vmaxq_s8(x, y) : vminq_s8(x, y));
#elif defined(INGOT_DSP)
      const std::int32_t word =
          (kTakesLargest ? larger_bytes : smaller_bytes)(four_bytes(a), four_bytes(b));
      std::memcpy(output, &word, sizeof word);
#endif
    }
    row.inputs[0] += done;
    row.inputs[1] += done;
    row.output += done;
    row.count %= kBytes;
    if (row.count == 0) return true;
  }
  return map_bytes(row,
                   [](Ints a, Ints b) { return kTakesLargest ? larger(a, b) : smaller(a, b); });
}

template bool int8_extremes_on_mcu<true>(const Row&);
template bool int8_extremes_on_mcu<false>(const Row&);

// The bounds are nearly always the same for a whole row, and a ReLU has no upper one.
[[gnu::flatten]] bool clamp_floats_on_mcu(const Row& shared) {
  const Row row = shared;
  const auto* x = reinterpret_cast<const float*>(row.inputs[0]);
  const float* const end = x + row.count * row.strides[0];
  const auto* const lows = reinterpret_cast<const float*>(row.inputs[1]);
  const auto* const highs = reinterpret_cast<const float*>(row.inputs[2]);
  auto* output = reinterpret_cast<float*>(row.output);
  const float low = *lows;
  const float high = *highs;
  if (row.strides[0] == 0 || row.strides[1] != 0 || row.strides[2] != 0) {
    for (std::size_t i = 0; i != row.count; ++i) {
      output[i] = simd::at_most(simd::at_least(x[i * row.strides[0]], lows[i * row.strides[1]]),
                                highs[i * row.strides[2]]);
    }
  } else if (simd::bits_of(high) == simd::bits_of(simd::kInfinity)) {
    for (; x != end; ++x, ++output) *output = simd::at_least(*x, low);
  } else {
    for (; x != end; ++x, ++output) *output = simd::at_most(simd::at_least(*x, low), high);
  }
  return true;
}

void look_up_on_mcu(const std::uint8_t* table, const std::uint8_t* input, std::uint32_t count,
                    std::uint8_t* output) {
  constexpr std::uint32_t kBytes = kIsa == Isa::kHelium ? 16 : 4;
  for (std::uint32_t left = count / kBytes; left != 0; --left, input += kBytes, output += kBytes) {
#if defined(INGOT_HELIUM)
    vstrbq_u8(output, vldrbq_gather_offset_u8(table, vldrbq_u8(input)));
#else
#pragma GCC unroll 4
    for (std::size_t i = 0; i < kBytes; ++i) output[i] = table[input[i]];
#endif
  }
  for (std::size_t i = 0; i != count % kBytes; ++i) output[i] = table[input[i]];
}

}  // namespace ingot::kernels::elementwise
#endif
