// Pooling on a microcontroller. A fold takes the taps of a few neighbouring channels into
// registers.
#include "kernels/mcu/factor.h"
#include "kernels/pool/rules.h"

#if defined(INGOT_MCU)
namespace ingot::kernels::pool {
namespace {

using namespace portable;

using namespace mcu;

// Turns the sum of a window's inputs, with no zero point subtracted, into its int8 mean.
template <typename Rule>
class Mean {
 public:
  Mean(const Pooling& p, const Stretch& s)
      : offset_(-static_cast<std::int32_t>(s.taps()) * p.input_zero_point),
        zero_point_(p.output_zero_point),
        lowest_(spread(p.lowest)),
        highest_(spread(p.highest)) {
    // The reciprocal is a little too large, so that halves round away from zero.
    if constexpr (kDivides)
      factor_ = p.divisor == 1 ? INT32_MAX : static_cast<std::int32_t>((1U << 31) / p.divisor + 1);
    if constexpr (!kDivides)
      factor_ = std::bit_cast<std::int32_t>(p.scale / static_cast<float>(p.divisor));
  }

  Ints operator()(Ints sum) const {
    sum = plus(sum, offset_);
    if constexpr (kDivides) {
      return clamp(plus(Factor(factor_, 0).shrink(sum), zero_point_), lowest_, highest_);
    } else {
      const Ints mean = round_to_even(to_floats(sum) * as_floats(spread(factor_)));
      return plus(clamp(mean, plus(lowest_, -zero_point_), plus(highest_, -zero_point_)),
                  zero_point_);
    }
  }

 private:
  static constexpr bool kDivides = std::is_same_v<Rule, Int8Mean>;

  std::int32_t factor_ = 0;
  std::int32_t offset_;
  std::int32_t zero_point_;
  Ints lowest_;
  Ints highest_;
};

// A fold has a `Total` for up to kWidth channels, and these functions: `start`, `add` for one tap,
// and `finish`, which stores the results. Each is told how many channels are left.

// The fold of one channel by the rule itself.
template <typename Rule>
struct OneChannel {
  using Element = Rule::Element;
  using Total = std::remove_const_t<decltype(Rule::kStart)>;
  static constexpr std::uint32_t kWidth = 1;

  OneChannel(const Pooling& pooling, const Stretch& /*s*/)
      : p(pooling),
        is_final(std::is_same_v<Rule, FloatMax> && p.min == -simd::kInfinity &&
                 p.max == simd::kInfinity) {}
  Total start(std::uint32_t /*left*/) const { return Rule::kStart; }
  Total add(Total total, const Element* x) const { return Rule::add(p, total, Total{*x}); }
  void finish(Total total, Element* to) const {
    *to = static_cast<Element>(is_final ? total : Rule::finish(p, total));
  }

  const Pooling p;
  bool is_final;  // Whether a total is already the result.
};

#if defined(INGOT_HELIUM)

// With `kIsWhole`, the channels fill whole vectors.
template <bool kIsWhole>
struct LargestIf {
  using Element = std::int8_t;
  static constexpr std::uint32_t kWidth = 16;

  LargestIf(const Pooling& p, const Stretch& /*s*/)
      : lowest(vdupq_n_s8(static_cast<std::int8_t>(p.lowest))),
        highest(vdupq_n_s8(static_cast<std::int8_t>(p.highest))) {}
  int8x16_t start(std::uint32_t left) {
    mask = vctp8q(left);
    return lowest;
  }
  int8x16_t add(int8x16_t total, const Element* x) const {
    return vmaxq_s8(total, kIsWhole ? vldrbq_s8(x) : vldrbq_z_s8(x, mask));
  }
  void finish(int8x16_t total, Element* to) const {
    vstrbq_p_s8(to, vminq_s8(total, highest), mask);
  }

  int8x16_t lowest;
  int8x16_t highest;
  mve_pred16_t mask = 0;
};
using Largest = LargestIf<false>;

template <typename Rule>
struct Sum {
  using Element = std::int8_t;
  static constexpr std::uint32_t kWidth = 8;

  Sum(const Pooling& p, const Stretch& s) : mean(p, s) {}
  int16x8_t start(std::uint32_t left) {
    mask = vctp16q(left);
    return vdupq_n_s16(0);
  }
  int16x8_t add(int16x8_t total, const Element* x) const {
    return vaddq_s16(total, vldrbq_z_s16(x, mask));
  }
  void finish(int16x8_t total, Element* to) const {
    const int16x8_t even = vreinterpretq_s16_s32(mean(vmovlbq_s16(total)));
    vstrbq_p_s16(to, vmovntq_s32(even, mean(vmovltq_s16(total))), mask);
  }

  Mean<Rule> mean;
  mve_pred16_t mask = 0;
};

#elif defined(INGOT_DSP)

// These two take only whole words, so their last word overlaps the one before it.
struct Largest {
  using Element = std::int8_t;
  static constexpr std::uint32_t kWidth = 4;

  Largest(const Pooling& p, const Stretch& /*s*/)
      : lowest(in_all_bytes(p.lowest)), highest(in_all_bytes(p.highest)) {}

  std::int32_t start(std::uint32_t /*left*/) const { return lowest; }
  static std::int32_t add(std::int32_t total, const Element* x) {
    return larger_bytes(total, four_bytes(x));
  }
  void finish(std::int32_t total, Element* to) const {
    total = smaller_bytes(total, highest);
    std::memcpy(to, &total, sizeof total);
  }

  std::int32_t lowest;
  std::int32_t highest;
};

template <typename Rule>
struct Sum {
  using Element = std::int8_t;
  using Total = std::array<std::int32_t, 2>;
  static constexpr std::uint32_t kWidth = 4;

  Sum(const Pooling& p, const Stretch& s) : mean(p, s) {}
  static Total start(std::uint32_t /*left*/) { return {}; }
  static Total add(Total total, const Element* x) {
    return {even_bytes(four_bytes(x), total[0]), odd_bytes(four_bytes(x), total[1])};
  }
  void finish(Total total, Element* to) const {
#pragma GCC unroll 1
    for (const Element* end = to + 4; to != end; ++to) {
      *to = static_cast<Element>(mean(static_cast<std::int16_t>(total[0])));
      total = {total[1], total[0] >> 16};
    }
  }

  Mean<Rule> mean;
};

#else

struct Largest {
  using Element = std::int8_t;
  static constexpr std::uint32_t kWidth = 1;

  Largest(const Pooling& p, const Stretch& /*s*/) : lowest(p.lowest), highest(p.highest) {}
  Ints start(std::uint32_t /*left*/) const { return lowest; }
  static Ints add(Ints total, const Element* x) { return larger(total, *x); }
  void finish(Ints total, Element* to) const { AllLanes::store(to, smaller(total, highest)); }

  Ints lowest;
  Ints highest;
};

template <typename Rule>
struct Sum {
  using Element = std::int8_t;
  static constexpr std::uint32_t kWidth = 1;

  Sum(const Pooling& p, const Stretch& s) : mean(p, s) {}
  static Ints start(std::uint32_t /*left*/) { return 0; }
  static Ints add(Ints total, const Element* x) { return total + *x; }
  void finish(Ints total, Element* to) const { AllLanes::store(to, mean(total)); }

  Mean<Rule> mean;
};

// RISC-V has the registers to fold four channels at once. As with DSP, the last four overlap those
// before them.
template <typename Fold>
struct FourOf {
  using Element = std::int8_t;
  using Total = std::array<Ints, 4>;
  static constexpr std::uint32_t kWidth = 4;

  FourOf(const Pooling& p, const Stretch& s) : one(p, s) {}
  Total start(std::uint32_t left) const {
    const Ints first = one.start(left);
    return {first, first, first, first};
  }
  static Total add(Total total, const Element* x) {
#pragma GCC unroll 4
    for (std::size_t i = 0; i < kWidth; ++i) total[i] = Fold::add(total[i], x + i);
    return total;
  }
  void finish(Total total, Element* to) const {
#pragma GCC unroll 4
    for (std::size_t i = 0; i < kWidth; ++i) one.finish(total[i], to + i);
  }

  Fold one;
};

#endif

template <typename Fold>
[[gnu::noinline, gnu::flatten]] void fold_stretch(const Pooling& p, const Stretch& shared) {
  using Element = Fold::Element;
  const Stretch s = shared;
  const std::uint32_t channels = p.channels;
  const std::uint32_t rows = s.taps() != 0 ? s.tap_rows.size() : 0;

  const auto* const image = reinterpret_cast<const Element*>(p.image) + s.origin;
  auto* const output =
      reinterpret_cast<Element*>(p.output) + std::size_t{s.pixels.begin} * channels;
  Fold fold(p, s);
  for (std::uint32_t c = 0; c < channels; c += Fold::kWidth) {
    if (kIsa == Isa::kDsp || (kIsa == Isa::kRiscv && Fold::kWidth != 1))
      c = std::min(c, channels - Fold::kWidth);
    const auto start = fold.start(channels - c);
    const Element* corner = image + c;
    Element* to = output + c;
    for (std::uint32_t left = s.pixels.size(); left != 0;
         --left, corner = stepped(corner, s.pixel_step), to += channels) {
      auto total = start;
      const Element* row = corner;
      for (std::uint32_t y = rows; y != 0; --y, row = stepped(row, s.row_step)) {
        const Element* x = row;
        std::uint32_t taps = s.tap_columns.size();
        do {
          total = fold.add(total, x);
          x = stepped(x, s.column_step);
        } while (--taps != 0);
      }
      fold.finish(total, to);
    }
  }
}

template <typename Fold>
[[gnu::always_inline]] inline void fold_bytes(const Pooling& p, const Stretch& s) {
#if defined(INGOT_RISCV)
  if (p.channels >= FourOf<Fold>::kWidth) return fold_stretch<FourOf<Fold>>(p, s);
#endif
  fold_stretch<Fold>(p, s);
}

}  // namespace

template <typename Rule>
bool pool_on_mcu(const Pooling& p, const Stretch& s) {
  constexpr std::uint32_t kMostTaps = kIsScalar ? kMostVectorDivisor : kMostNarrowTaps;
  const bool has_enough_channels = kIsa != Isa::kDsp || p.channels >= 4;
  if constexpr (std::is_same_v<Rule, Int8Max>) {
#if defined(INGOT_HELIUM)
    if (p.channels % Largest::kWidth == 0) return fold_stretch<LargestIf<true>>(p, s), true;
#endif
    has_enough_channels ? fold_bytes<Largest>(p, s) : fold_stretch<OneChannel<Rule>>(p, s);
  } else if constexpr (kIsScalar && !std::is_same_v<Rule, Int8Mean>) {
    return false;  // With no FPU, nearly all the time goes into float arithmetic either way.
  } else if constexpr (std::is_same_v<typename Rule::Element, float>) {
    fold_stretch<OneChannel<Rule>>(p, s);
  } else {
    if (!has_enough_channels || s.taps() > kMostTaps || p.divisor > kMostVectorDivisor)
      return false;
    fold_bytes<Sum<Rule>>(p, s);
  }
  return true;
}

template bool pool_on_mcu<FloatMax>(const Pooling&, const Stretch&);
template bool pool_on_mcu<FloatMean>(const Pooling&, const Stretch&);
template bool pool_on_mcu<Int8Max>(const Pooling&, const Stretch&);
template bool pool_on_mcu<Int8Mean>(const Pooling&, const Stretch&);
template bool pool_on_mcu<Int8ScaledMean>(const Pooling&, const Stretch&);

}  // namespace ingot::kernels::pool
#endif
