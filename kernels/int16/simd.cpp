// The SIMD loops of the int16 kernels.
#include "kernels/int16/loops.h"
#include "kernels/simd/begin.h"

namespace ingot::kernels::int16::INGOT_ISA {
namespace {

using namespace simd::INGOT_ISA;

// Each lane sums the products of one pair of inputs.
struct Pairs {
  static constexpr std::size_t kStep = 2 * std::size_t{kLanes};

#if defined(INGOT_SIMD_X86)
  using Weights = I32;
  static I32 take(const std::int8_t*& p) { return load_pairs(std::exchange(p, p + kStep)); }
  static I32 take(const std::int16_t*& p) {
    return load(reinterpret_cast<const std::int32_t*>(std::exchange(p, p + kStep)));
  }
  static void add_products(I32& sum, I32 x, I32 w) {
    auto own = (sum + multiply_pairs(x, w)).v;
    asm("" : "+v"(own));  // Stops GCC from computing all products first and spilling them.
    sum = own;
  }
#else
  using Weights = int16x8_t;
  static int16x8_t take(const std::int8_t*& p) {
    return vmovl_s8(vld1_s8(std::exchange(p, p + kStep)));
  }
  static int16x8_t take(const std::int16_t*& p) { return vld1q_s16(std::exchange(p, p + kStep)); }
  static void add_products(I32& sum, int16x8_t x, int16x8_t w) {
    sum = add_high(I32(vmlal_s16(sum.v, vget_low_s16(x), vget_low_s16(w))), x, w);
  }
#endif
};

// Computes the tile of `kRows` rows and `kColumns` columns that starts at `row` and `column`.
template <std::size_t kRows, std::size_t kColumns>
[[gnu::always_inline]] inline void find_tile(const Dots& d, std::size_t row, std::size_t column) {
  const std::int16_t* x[kRows];
  const std::int8_t* w[kColumns];
  I32 sums[kRows * kColumns];
  INGOT_UNROLL
  for (std::size_t r = 0; r < kRows; ++r) x[r] = d.patches + (row + r) * d.patch_stride;
  INGOT_UNROLL
  for (std::size_t c = 0; c < kColumns; ++c) w[c] = d.weights + (column + c) * d.weight_stride;
  INGOT_UNROLL
  for (I32& sum : sums) sum = 0;
  const std::int8_t* const end = w[0] + d.terms;
  do {
    Pairs::Weights own[kColumns];
    INGOT_UNROLL
    for (std::size_t c = 0; c < kColumns; ++c) own[c] = Pairs::take(w[c]);
    INGOT_UNROLL
    for (std::size_t r = 0; r < kRows; ++r) {
      const auto inputs = Pairs::take(x[r]);
      INGOT_UNROLL
      for (std::size_t c = 0; c < kColumns; ++c)
        Pairs::add_products(sums[r * kColumns + c], inputs, own[c]);
    }
  } while (w[0] < end);
  INGOT_UNROLL
  for (std::size_t i = 0; i < kRows * kColumns; ++i)
    d.sums[(row + i / kColumns) * kBlockColumns + column + i % kColumns] = add_lanes(sums[i]);
}

template <std::size_t kRows, std::size_t kColumns>
[[gnu::noinline]] void find_rows(const Dots& shared, std::size_t row) {
  const Dots d = shared;
  std::size_t n = 0;
  for (; n + kColumns <= d.columns; n += kColumns) find_tile<kRows, kColumns>(d, row, n);
  for (; n != d.columns; ++n) find_tile<kRows, 1>(d, row, n);
}

void find_dots(const Dots& d) {
  constexpr std::size_t kColumns = kRegisters == 32 ? 4 : 3;
  if (d.rows == kStripRows) return find_rows<kStripRows, kColumns>(d, 0);
  for (std::size_t row = 0; row < d.rows; ++row) find_rows<1, 4>(d, row);
}

void sum_taps(const Taps& t) {
  for_each_vector(t.count, [&](std::uint32_t first, std::uint32_t count) {
    I32 sum = 0;
    for (std::size_t i = 0, at = first; i < t.taps; ++i, at += t.stride)
      sum = sum + multiply_short(load(t.patch + at, count), load(t.weights + at, count));
    store(t.sums + first, sum);
  });
}

void fold(const Fold& f) {
  for_each_vector(f.count, [&](std::uint32_t first, std::uint32_t count) {
    I32 total = load(f.totals + first);
    for (std::size_t i = 0; i < f.taps; ++i) {
      const I32 x = load(f.inputs + first + i * f.stride, count);
      total = f.takes_max ? at_least(x, total) : total + x;
    }
    store(f.totals + first, total);
  });
}

template <Function kFunction>
bool combine(const elementwise::Row& row) {
  const Factors f = *static_cast<const Factors*>(row.context);
  const auto times = [&](std::size_t i, I32 x) {
    const std::int32_t shift = std::clamp<std::int32_t>(f.shifts[i], -31, 31);
    return shift > 0 ? multiply_fraction(x << shift, f.multipliers[i])
                     : shift_right_rounded(multiply_fraction(x, f.multipliers[i]), -shift);
  };
  for_each_vector(row.count, [&](std::uint32_t first, std::uint32_t count) {
    const auto input = [&](std::size_t i) {
      const auto* x = reinterpret_cast<const std::int16_t*>(row.inputs[i]);
      return row.strides[i] != 0 ? load(x + first, count) : I32(*x);
    };
    I32 y;
    if constexpr (kFunction == Function::kMul) {
      y = multiply_short(input(0), input(1));
    } else {
      const I32 a = times(0, input(0) << kHeadroomBits);
      const I32 b = times(1, input(1) << kHeadroomBits);
      y = kFunction == Function::kAdd ? a + b : a - b;
    }
    const auto [zero_point, min, max] = f.limits;
    y = at_most(at_least(times(2, y), min - zero_point), max - zero_point) + zero_point;
    store(reinterpret_cast<std::int16_t*>(row.output) + first, y, count);
  });
  return true;
}

}  // namespace

constinit const Loops kLoops{
    find_dots,
    sum_taps,
    fold,
    {combine<Function::kAdd>, combine<Function::kSub>, combine<Function::kMul>}};

}  // namespace ingot::kernels::int16::INGOT_ISA

INGOT_SIMD_END
