// The register tiles of the int8 matrix product on NEON, with the same interface as dots_x86.h. One
// vector of weights holds four rows of four columns of B. Include this after
// "kernels/simd/begin.h".
#pragma once

namespace ingot::kernels::matmul::INGOT_ISA {

using namespace simd::INGOT_ISA;

using Input = std::int8_t;
inline constexpr Packing kPacking = kNeonInt8;
inline constexpr std::uint32_t kWidth = kPacking.width;
inline constexpr std::uint32_t kDepthLog2 = kPacking.depth_log2;
static_assert(sizeof(Input) == kPacking.staged_bytes);
inline constexpr std::size_t kGroupBytes = kWidth << kDepthLog2;

inline void stage(const std::int8_t* inputs, std::size_t count, std::byte* staged) {
  std::memcpy(staged, inputs, count);
}

inline int8x16_t four_inputs(const Input* p) {
  return vreinterpretq_s8_s32(vdupq_n_s32(four_bytes(p)));
}

inline int8x16_t weights_at(const std::int8_t* b, std::size_t vector, std::size_t panel_stride) {
  return vld1q_s8(b + vector / 2 * panel_stride + vector % 2 * 16);
}

#if defined(INGOT_ISA_neoni8mm)

inline constexpr std::uint32_t kTileRows = 8;
inline constexpr std::uint32_t kTileVectors = 2;

// A tile of accumulators for the i8mm instructions. Each register accumulates two rows by two
// columns, and each instruction adds eight products to each of those four sums.
template <std::uint32_t kRows, std::uint32_t kVectors>
class Dots {
 public:
  explicit Dots(const I32* bias) {
    INGOT_UNROLL
    for (std::uint32_t i = 0; i < kPairs * kVectors; ++i) {
      const I32 both = bias[i % kVectors];
      sums_[i / kVectors][i % kVectors][0] = halves<0>(both.v, both.v);
      sums_[i / kVectors][i % kVectors][1] = halves<1>(both.v, both.v);
    }
  }

  void add(const std::array<const Input*, kRows>& a, std::size_t k, std::size_t depth,
           const std::int8_t*& b, std::size_t panel_stride, bool /*is_symmetric*/) {
    const auto weights = [&](std::size_t group, std::size_t v) {
      return vreinterpretq_s32_s8(weights_at(b + group * kGroupBytes, v, panel_stride));
    };
    const std::size_t end = k + depth;
    for (const std::size_t whole = end - depth % 16; k != whole; k += 16, b += 4 * kGroupBytes) {
      int32x4_t first[kPairs];
      int32x4_t second[kPairs];
      INGOT_UNROLL
      for (std::uint32_t p = 0; p < kPairs; ++p) {
        const int32x4_t upper = vreinterpretq_s32_s8(vld1q_s8(a[2 * p] + k));
        const int32x4_t lower =
            vreinterpretq_s32_s8(vld1q_s8(a[std::min(2 * p + 1, kRows - 1)] + k));
        first[p] = halves<0>(upper, lower);
        second[p] = halves<1>(upper, lower);
      }
      INGOT_UNROLL
      for (std::uint32_t i = 0; i < 2 * kVectors; ++i) {
        const std::uint32_t half = i / kVectors;
        add_eight(half == 0 ? first : second, i % kVectors, weights(2 * half, i % kVectors),
                  weights(2 * half + 1, i % kVectors));
      }
    }
    for (; k != end; k += 4, b += kGroupBytes) {
      int32x4_t inputs[kPairs];
      INGOT_UNROLL
      for (std::uint32_t p = 0; p < kPairs; ++p)
        inputs[p] = halves<0>(vdupq_n_s32(four_bytes(a[2 * p] + k)),
                              vdupq_n_s32(four_bytes(a[std::min(2 * p + 1, kRows - 1)] + k)));
      INGOT_UNROLL
      for (std::uint32_t v = 0; v < kVectors; ++v)
        add_eight(inputs, v, weights(0, v), vdupq_n_s32(0));
    }
  }

  I32 sum(std::uint32_t r, std::uint32_t v) const {
    const int32x4_t* pair = sums_[r / 2][v];
    return r % 2 == 0 ? halves<0>(pair[0], pair[1]) : halves<1>(pair[0], pair[1]);
  }

 private:
  // NOLINTNEXTLINE(bugprone-dynamic-static-initializers)
  static constexpr std::uint32_t kPairs = (kRows + 1) / 2;

  template <int kHalf>
  static int32x4_t halves(int32x4_t x, int32x4_t y) {
    const int64x2_t first = vreinterpretq_s64_s32(x);
    const int64x2_t second = vreinterpretq_s64_s32(y);
    return vreinterpretq_s32_s64(kHalf == 0 ? vzip1q_s64(first, second)
                                            : vzip2q_s64(first, second));
  }

  void add_eight(const int32x4_t* inputs, std::uint32_t v, int32x4_t earlier, int32x4_t later) {
    const int8x16_t columns[] = {vreinterpretq_s8_s32(vzip1q_s32(earlier, later)),
                                 vreinterpretq_s8_s32(vzip2q_s32(earlier, later))};
    INGOT_UNROLL
    for (std::uint32_t i = 0; i < 2 * kPairs; ++i)
      sums_[i / 2][v][i % 2] =
          vmmlaq_s32(sums_[i / 2][v][i % 2], vreinterpretq_s8_s32(inputs[i / 2]), columns[i % 2]);
  }

  int32x4_t sums_[kPairs][kVectors][2];
};

#elif defined(INGOT_ISA_neondot)

inline constexpr std::uint32_t kTileRows = 5;
inline constexpr std::uint32_t kTileVectors = 4;

template <std::uint32_t kRows, std::uint32_t kVectors>
class Dots {
 public:
  explicit Dots(const I32* bias) {
    INGOT_UNROLL
    for (std::uint32_t i = 0; i < kRows * kVectors; ++i)
      sums_[i / kVectors][i % kVectors] = bias[i % kVectors].v;
  }

  void add(const std::array<const Input*, kRows>& a, std::size_t k, std::size_t depth,
           const std::int8_t*& b, std::size_t panel_stride, bool /*is_symmetric*/) {
    int8x16_t inputs[kRows];
    const auto add_lane = [&](auto lane) {
      int8x16_t weights[kVectors];
      INGOT_UNROLL
      for (std::uint32_t v = 0; v < kVectors; ++v) weights[v] = weights_at(b, v, panel_stride);
      b += kGroupBytes;
      INGOT_UNROLL
      for (std::uint32_t i = 0; i < kRows * kVectors; ++i) {
        int32x4_t& sum = sums_[i / kVectors][i % kVectors];
        sum = vdotq_laneq_s32(sum, weights[i % kVectors], inputs[i / kVectors],
                              decltype(lane)::value);
      }
    };
    const std::size_t end = k + depth;
    for (const std::size_t whole = end - depth % 16; k != whole; k += 16) {
      INGOT_UNROLL
      for (std::uint32_t r = 0; r < kRows; ++r) inputs[r] = vld1q_s8(a[r] + k);
      unrolled<4>(add_lane);
    }
    for (; k != end; k += 4) {
      INGOT_UNROLL
      for (std::uint32_t r = 0; r < kRows; ++r) inputs[r] = four_inputs(a[r] + k);
      unrolled<1>(add_lane);
    }
  }

  I32 sum(std::uint32_t r, std::uint32_t v) const { return sums_[r][v]; }

 private:
  int32x4_t sums_[kRows][kVectors];
};

#else

inline constexpr std::uint32_t kTileRows = kRegisters == 32 ? 6 : 2;
inline constexpr std::uint32_t kTileVectors = 2;

// A tile of accumulators for NEON without dot-product instructions. Each column has two int32
// lanes, which `sum` adds at the end. If no weight is -128, pairs of products are first added in 16
// bits; two products of -128 * -128 would overflow there.
template <std::uint32_t kRows, std::uint32_t kVectors>
class Dots {
 public:
  explicit Dots(const I32* bias) {
    INGOT_UNROLL
    for (std::uint32_t i = 0; i < kRows * kVectors; ++i)
      sums_[i / kVectors][i % kVectors] = Halves(vzipq_s32(bias[i % kVectors].v, vdupq_n_s32(0)));
  }

  void add(std::array<const Input*, kRows> a, std::size_t k, std::size_t depth,
           const std::int8_t*& b, std::size_t panel_stride, bool is_symmetric) {
    INGOT_UNROLL
    for (const Input*& row : a) row += k;
    const std::size_t paired = is_symmetric ? depth / 8 : 0;
    for (std::size_t left = paired; left > 0; --left) add_groups<2>(a, b, panel_stride);
    for (std::size_t left = depth / 4 - 2 * paired; left > 0; --left)
      add_groups<1>(a, b, panel_stride);
  }

  I32 sum(std::uint32_t r, std::uint32_t v) const {
    return add_pairs(sums_[r][v].val[0], sums_[r][v].val[1]);
  }

 private:
  static int8x16_t take_four(const Input*& p) {
#if defined(__aarch64__)
    // GCC would advance the pointer by an instruction of its own.
    int8x16_t inputs;
    asm("ld1r {%0.4s}, [%1], #4"
        : "=w"(inputs), "+r"(p)
        : "m"(*reinterpret_cast<const Input(*)[4]>(p)));
    return inputs;
#else
    return four_inputs(std::exchange(p, p + 4));
#endif
  }

  template <std::uint32_t kGroups>
  void add_groups(std::array<const Input*, kRows>& a, const std::int8_t*& b,
                  std::size_t panel_stride) {
    int8x16_t weights[kGroups][kVectors];
    INGOT_UNROLL
    for (std::uint32_t i = 0; i < kGroups * kVectors; ++i)
      weights[i / kVectors][i % kVectors] =
          weights_at(b + i / kVectors * kGroupBytes, i % kVectors, panel_stride);
    b += kGroups * kGroupBytes;
    INGOT_UNROLL
    for (std::uint32_t r = 0; r < kRows; ++r) {
      int8x16_t inputs[kGroups];
      INGOT_UNROLL
      for (int8x16_t& four : inputs) four = take_four(a[r]);
      INGOT_UNROLL
      for (std::uint32_t v = 0; v < kVectors; ++v) {
        int32x4_t* sums = sums_[r][v].val;
        int16x8_t low = vmull_s8(vget_low_s8(inputs[0]), vget_low_s8(weights[0][v]));
        int16x8_t high = multiply_high(inputs[0], weights[0][v]);
        if constexpr (kGroups == 2) {
          low = vmlal_s8(low, vget_low_s8(inputs[1]), vget_low_s8(weights[1][v]));
          high = add_high(high, inputs[1], weights[1][v]);
        }
        sums[0] = vpadalq_s16(sums[0], low);
        sums[1] = vpadalq_s16(sums[1], high);
      }
    }
  }

  struct Halves {
    Halves() = default;
    explicit Halves(int32x4x2_t both) : val{both.val[0], both.val[1]} {}
    int32x4_t val[2];
  };
  Halves sums_[kRows][kVectors];
};

#endif

}  // namespace ingot::kernels::matmul::INGOT_ISA
