// Writes blocks of sums as results, with one loop for each way to requantise them.
#include "kernels/mcu/output.h"

#include "kernels/mcu/factor.h"

#if defined(INGOT_MCU)
namespace ingot::mcu {
namespace {

constexpr std::array<std::int32_t, kLanes> kNoBias{};
// Whether the core has the registers to write all the rows of a channel at once. Its one loop then
// takes every factor for plain, and the few that are not are mended afterwards.
constexpr bool kWritesRows = kIsa == Isa::kDsp || kIsa == Isa::kRiscv;

// A rule scales the sums of one vector of channels. `take` gives it the next channels' factors.

#if defined(INGOT_SCALAR) && !defined(INGOT_RISCV)

// With no FPU, the product is first estimated in fixed point. Float32 rounds the sum and then the
// product, which moves a result below 512 by less than 2^-14. So unless the estimate is close to a
// tie, it rounds to the same integer.
class ToEven {
 public:
  explicit ToEven(const Requantizer& r) : bits_(*r.multipliers) {}

  void take(AllLanes /*lanes*/, const std::int32_t* multiplier, const std::int32_t* /*shift*/) {
    bits_ = *multiplier;
  }
  Ints operator()(Ints x) const {
    constexpr int kFraction = 14;
    const std::int32_t shift = (bits_ >> 23) - 126 + kFraction;
    const std::int32_t left = std::max<std::int32_t>(shift, 0);
    if (shift > -32 && shift < 32 && x << left >> left == x) {
      const std::int32_t multiplier = ((bits_ & 0x7F'FFFF) | 1 << 23) << 7;
      const Ints scaled = multiply_fraction(x << left, multiplier) >> (left - shift);
      const Ints rounded = add_wrapping(scaled, 1 << (kFraction - 1));
      if (scaled < 1 << 30 && ((rounded + 4) & ((1 << kFraction) - 1)) > 8)
        return rounded >> kFraction;
    }
    return round_to_even(to_floats(x) * as_floats(bits_));
  }

 private:
  std::int32_t bits_;
};

#elif !defined(INGOT_RISCV)

class ToEven {
 public:
  explicit ToEven(const Requantizer& r) : scale_(as_floats(spread(*r.multipliers))) {}

  void take(auto lanes, const std::int32_t* multipliers, const std::int32_t* /*shifts*/) {
    scale_ = as_floats(lanes.load(multipliers));
  }
  Ints operator()(Ints x) const { return round_to_even(to_floats(x) * scale_); }

 private:
  Floats scale_;
};

#endif

#if defined(INGOT_HELIUM)

// If `kClampsNegatives`, every negative result will be clamped, so its rounding does not matter.
template <bool kClampsNegatives>
class TwiceIf {
 public:
  explicit TwiceIf(const Requantizer& r) { set(spread(*r.multipliers), spread(*r.shifts)); }

  void take(auto lanes, const std::int32_t* multipliers, const std::int32_t* shifts) {
    set(lanes.load(multipliers), lanes.load(shifts));
  }
  Ints operator()(Ints x) const {
    x = vqrdmulhq_s32(vshlq_s32(x, left_), multiplier_);
    // `vrshlq` rounds halves up. To round them away from zero, first subtract one from each
    // negative lane whose shift is not zero.
    if constexpr (!kClampsNegatives) x = vqaddq_s32(x, (x & right_) >> 31);
    return vrshlq_s32(x, right_);
  }

 private:
  void set(Ints multiplier, Ints shift) {
    multiplier_ = multiplier;
    right_ = shift & (shift >> 31);
    left_ = shift - right_;
  }

  Ints multiplier_;
  Ints left_;
  Ints right_;
};

#elif defined(INGOT_SCALAR) && !defined(INGOT_RISCV)

class Twice : public Factor {
 public:
  using Factor::Factor;

  void take(AllLanes /*lanes*/, const std::int32_t* multiplier, const std::int32_t* shift) {
    *this = Twice(*multiplier, *shift);
  }
};

#endif

// Writes the channels from `first` on.
template <typename Rule>
[[gnu::noinline, gnu::flatten]] void write_from(const Sums& s, const Output& output,
                                                std::uint32_t first) {
  // The stores of bytes could alias anything but these local copies.
  const Requantizer& r = *output.requantize;
  const bool is_per_channel = r.per_channel;
  const std::int32_t* const multipliers = r.multipliers;
  const std::int32_t* const shifts = r.shifts != nullptr ? r.shifts : multipliers;
  const std::int32_t* const bias = output.bias;
  const std::size_t stride = output.stride;
  const std::uint32_t rows = s.rows;
  const std::int32_t* sums = s.values + first;
  auto* results = static_cast<std::int8_t*>(output.results) + s.first_result + first;
  std::size_t channel = s.first_channel + first;
  const Clamp bound(r);
  Rule rule(r);
  for_each_vector(s.channels - first, [&](auto lanes) {
    if (is_per_channel) rule.take(lanes, multipliers + channel, shifts + channel);
    const Ints offset = lanes.load(bias != nullptr ? bias + channel : kNoBias.data());
    const std::int32_t* sum = sums;
    std::int8_t* result = results;
    std::uint32_t left = rows;
    do {
      lanes.store(result, bound(rule(add_wrapping(AllLanes::load(sum), offset))));
      sum += kChunk;
      result += stride;
    } while (--left != 0);
    channel += kLanes;
    sums += kLanes;
    results += kLanes;
  });
}

template <typename Rule>
void write_by(const Sums& s, const Output& output) {
  write_from<Rule>(s, output, 0);
}

#if defined(INGOT_HELIUM)

// Writes eight channels of each row at a time, with the even and the odd ones in a vector each.
// Their results then interleave as they saturate. If `kClampsNegatives`, every negative result will
// be clamped, so its rounding does not matter. There must be at least eight channels, and any last
// few are left out:
//
//   r0, r1    the next channels' sums and results
//   r2-r4     their bias, multipliers and shifts
//   r5        whether each channel has its own factor
//   r6-r9     the results' end, the rows, their stride and the zero point
//   r10, r11  the sums of one row, and the constant 1
//   q0-q5     the bias, the multipliers and the shifts
static_assert(offsetof(Sums, first_result) == 16 && offsetof(Output, requantize) == 12 &&
              offsetof(Requantizer, per_channel) == 8 && offsetof(Requantizer, zero_point) == 12);
template <bool kClampsNegatives>
INGOT_ASSEMBLY_FUNCTION void write_eights(const Sums& /*s*/, const Output& /*output*/) {
  asm(R"(
    push {r4-r11, lr}
    vpush {d8-d15}
    ldm r1, {r1, r8, r10, r11}
    ldm r11, {r3-r5, r9}
    ldm r0, {r0, r7, r11, r12, lr}
    add r1, lr
    bic r11, #7
    add r6, r1, r11
    add r2, r10, r12, lsl #2
    ands r5, #1
    itt ne
    addne r3, r3, r12, lsl #2
    addne r4, r4, r12, lsl #2
    mov r11, #1
    cbnz r5, 1f
    ldr r3, [r3]
    ldr r4, [r4]
    vdup.32 q2, r3
    vdup.32 q3, r3
    vdup.32 q4, r4
    vdup.32 q5, r4
0:  cbz r5, 2f
1:  vld20.32 {q2, q3}, [r3]
    vld21.32 {q2, q3}, [r3]!
    vld20.32 {q4, q5}, [r4]
    vld21.32 {q4, q5}, [r4]!
2:  vld20.32 {q0, q1}, [r2]
    vld21.32 {q0, q1}, [r2]!
    mov r10, r0
    add r12, r1, #8
    dls lr, r7
3:  vld20.32 {q6, q7}, [r10]
    vld21.32 {q6, q7}, [r10]
    vadd.i32 q6, q6, q0
    vqrdmulh.s32 q6, q6, q2
    vadd.i32 q7, q7, q1
    vqrdmulh.s32 q7, q7, q3
    .if %c[clamps_negatives] == 0
      .irp x, q6, q7
        vpt.s32 lt, \x, zr
        vqsubt.s32 \x, \x, r11
      .endr
    .endif
    vrshl.s32 q6, q6, q4
    add r10, #64
    vrshl.s32 q7, q7, q5
    vqmovnb.s32 q6, q6
    vqmovnt.s32 q6, q7
    vqadd.s16 q6, q6, r9
    vqmovnb.s16 q6, q6
    vstrb.16 q6, [r1]
    add r1, r8
    le lr, 3b
    adds r0, #32
    mov r1, r12
    cmp r1, r6
    bne 0b
    vpop {d8-d15}
    pop {r4-r11, pc}
  )" ::[clamps_negatives] "i"(kClampsNegatives));
}

template <bool kClampsNegatives>
void write_plain(const Sums& s, const Output& output) {
  const std::uint32_t done = s.channels / 8 * 8;
  if (done != 0) write_eights<kClampsNegatives>(s, output);
  if (done != s.channels) write_from<TwiceIf<kClampsNegatives>>(s, output, done);
}

#elif defined(INGOT_DSP) || defined(INGOT_RISCV)

[[gnu::noinline]] INGOT_SMALL_FOR_DSP void write_channel(const Sums& s, const Output& output,
                                                         std::size_t i) {
  const std::uint32_t channel = s.first_channel + i;
  const std::int32_t bias = output.bias != nullptr ? output.bias[channel] : 0;
  for (std::size_t row = 0; row < s.rows; ++row) {
    static_cast<std::int8_t*>(output.results)[s.first_result + row * output.stride + i] =
        (*output.requantize)(add_wrapping(s.values[row * kChunk + i], bias), channel);
  }
}

// Writes `kRows` rows from `first_row` on, as if every factor were plain.
template <typename Rule, std::uint32_t kRows>
[[gnu::noinline]] void write_plain_rows(const Sums& s, const Output& output,
                                        std::size_t first_row) {
  const Requantizer& r = *output.requantize;
  const std::size_t step = r.per_channel ? 1 : 0;
  const std::int32_t* multiplier = r.multipliers + s.first_channel * step;
  const std::ptrdiff_t to_shift =
      std::is_same_v<Rule, PlainRequantizer> ? r.shifts - r.multipliers : 0;
  const std::size_t bias_step = output.bias != nullptr ? 1 : 0;
  const std::int32_t* bias =
      output.bias != nullptr ? output.bias + s.first_channel : kNoBias.data();
  const std::int32_t zero_point = r.zero_point;
  const std::size_t stride = output.stride;
  const std::int32_t* sums = s.values + first_row * kChunk;
  auto* results = static_cast<std::int8_t*>(output.results) + s.first_result + first_row * stride;
  const std::int8_t* const end = results + s.channels;
  do {
    // Loads that follow each other take one cycle each, and not two.
    std::array<std::int32_t, kRows> own;
#pragma GCC unroll 4
    for (std::size_t row = 0; row < kRows; ++row) own[row] = sums[row * kChunk];
    const std::int32_t own_bias = *bias;
    const Rule requantize(*multiplier, multiplier[to_shift], zero_point);
#pragma GCC unroll 4
    for (std::size_t row = 0; row < kRows; ++row)
      AllLanes::store(results + row * stride, requantize(add_wrapping(own[row], own_bias)));
    ++sums;
    bias += bias_step;
    multiplier += step;
  } while (++results != end);
}

template <typename Rule = PlainRequantizer>
void write_plain(const Sums& s, const Output& output) {
  if (has_path(Path::kStrips) && s.rows == kMostRows)
    return write_plain_rows<Rule, kMostRows>(s, output, 0);
  for (std::size_t row = 0; row < s.rows; ++row) write_plain_rows<Rule, 1>(s, output, row);
}

// The few channels whose factors are not plain are written again.
INGOT_SMALL_FOR_DSP void write_twice(const Sums& s, const Output& output) {
  write_plain(s, output);
  const Requantizer& r = *output.requantize;
  for (std::size_t i = 0; i != s.channels; ++i) {
    const std::size_t at = r.per_channel ? s.first_channel + i : 0;
    if (!is_plain(r.multipliers[at], r.shifts[at])) write_channel(s, output, i);
  }
}

#else

// A scalar core has one row of a product at a time, and so little to keep in registers.
void write_plain(const Sums& s, const Output& output) {
  const Requantizer& r = *output.requantize;
  const std::size_t step = r.per_channel ? 1 : 0;
  const std::int32_t zero_point = r.zero_point;
  for (std::size_t row = 0; row != s.rows; ++row) {
    const std::int32_t* multiplier = r.multipliers + s.first_channel * step;
    const std::ptrdiff_t to_shift = r.shifts - r.multipliers;
    const std::int32_t* bias = output.bias + s.first_channel;
    const std::int32_t* sum = s.values + row * kChunk;
    auto* result = static_cast<std::int8_t*>(output.results) + s.first_result + row * output.stride;
    for (const std::int8_t* const end = result + s.channels; result != end; multiplier += step) {
      const PlainRequantizer requantize(*multiplier, multiplier[to_shift], zero_point);
      AllLanes::store(result++, requantize(add_wrapping(*sum++, *bias++)));
    }
  }
}

#endif

bool are_plain(const Requantizer& r, Range channels) {
  if (!r.per_channel) return is_plain(*r.multipliers, *r.shifts);
  const std::int32_t* shifts = r.shifts + channels.begin;
#if defined(INGOT_HELIUM)
  // Helium's fast loop takes any multiplier and any negative shift.
  Ints largest = spread(-1);
  for_each_vector(channels.size(), [&](auto lanes) {
    largest = larger(largest, lanes.keep(take(lanes, shifts), largest));
  });
  return largest_lane(largest) < 0;
#else
  const std::int32_t* multipliers = r.multipliers + channels.begin;
  for (const std::int32_t* end = shifts + channels.size(); shifts != end;) {
    const std::int32_t multiplier = *multipliers++;
    const std::int32_t shift = *shifts++;
    // A filter that training has left nearly dead has a factor of zero. The loops of DSP and
    // RISC-V shift all the bits out of such a sum, which leaves the right result too.
    if (!is_plain(multiplier, shift) && (!kWritesRows || (multiplier | shift) != 0)) return false;
  }
  return true;
#endif
}

[[gnu::flatten]] void write_wide(const Sums& shared, const Output& output) {
  const Sums s = shared;
  for (std::size_t row = 0; row != s.rows; ++row) {
    const std::int32_t* sums = s.values + row * kChunk;
    auto* results =
        static_cast<std::int32_t*>(output.results) + s.first_result + row * output.stride;
    if (output.bias == nullptr) {
      for_each_vector(s.channels, [&](auto lanes) { put(lanes, results, take(AllLanes(), sums)); });
      continue;
    }
    const std::int32_t* bias = output.bias + s.first_channel;
    for_each_vector(s.channels, [&](auto lanes) {
      put(lanes, results, add_wrapping(take(AllLanes(), sums), take(lanes, bias)));
    });
  }
}

}  // namespace

void clamp_bytes(std::int8_t* results, std::size_t count, const Requantizer& r) {
  const std::int32_t low = r.low + r.zero_point;
  const std::int32_t high = r.high + r.zero_point;
#if defined(INGOT_HELIUM)
  asm volatile(
      "vdup.8 q1, %2\n vdup.8 q2, %3\n dlstp.8 lr, %1\n"
      "1: vldrb.8 q0, [%0]\n vmax.s8 q0, q0, q1\n vmin.s8 q0, q0, q2\n vstrb.8 q0, [%0], #16\n"
      "letp lr, 1b"
      : "+r"(results)
      : "r"(count), "r"(low), "r"(high)
      : "lr", "q0", "q1", "q2", "memory");
#else
  const std::int8_t* const end = results + count;
#if defined(INGOT_DSP)
  for (const std::int8_t* last = end - count % 4; results != last; results += 4) {
    const std::int32_t word =
        smaller_bytes(larger_bytes(four_bytes(results), in_all_bytes(low)), in_all_bytes(high));
    std::memcpy(results, &word, sizeof word);
  }
#endif
  for (; results != end; ++results) AllLanes::store(results, clamp(*results, low, high));
#endif
}

Output::Output(std::int8_t* start, std::size_t row_stride, const std::int32_t* own_bias,
               const Requantizer& r, Range channels)
    : results(start), stride(row_stride), bias(own_bias), requantize(&r), writer(nullptr) {
  if (r.shifts == nullptr) {
    enter(Path::kRoundingToEven);
#if defined(INGOT_RISCV)
    is_plain = bias != nullptr;
    lacks_clamp = r.high - r.low != UINT8_MAX;
    writer = write_plain<EvenRequantizer>;
#else
    writer = write_by<ToEven>;
#endif
    return;
  }
  const bool has_plain_factors = are_plain(r, channels);
  is_plain = has_plain_factors && bias != nullptr && (kIsa != Isa::kHelium || channels.size() >= 8);
  lacks_clamp = (is_plain || kWritesRows) && r.high - r.low != UINT8_MAX;
#if defined(INGOT_HELIUM)
  writer = r.low >= 0 ? write_by<TwiceIf<true>> : write_by<TwiceIf<false>>;
  if (is_plain) writer = r.low >= 0 ? write_plain<true> : write_plain<false>;
#elif defined(INGOT_DSP) || defined(INGOT_RISCV)
  if (!has_plain_factors) enter(Path::kOddFactors);
  writer = has_plain_factors ? write_plain<> : write_twice;
#else
  writer = is_plain ? write_plain : write_by<Twice>;
#endif
}

Output::Output(std::int32_t* start, std::size_t row_stride, const std::int32_t* own_bias)
    : results(start), stride(row_stride), bias(own_bias), writer(write_wide) {}

void Output::clamp(std::size_t first_result, std::uint32_t rows, std::uint32_t channels) const {
  std::size_t count = channels;
  if (channels == stride) count *= std::exchange(rows, 1);
  for (std::size_t row = 0; row != rows; ++row)
    clamp_bytes(static_cast<std::int8_t*>(results) + first_result + row * stride, count,
                *requantize);
}

}  // namespace ingot::mcu
#endif
