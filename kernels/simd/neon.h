// The vector types and operations for NEON on AArch64 and ARMv7; sse.h documents them. ARMv7's NEON
// treats subnormal floats as zero. Include "kernels/simd/begin.h" instead of this file.
#pragma once

namespace ingot::simd::INGOT_ISA {

inline constexpr std::uint32_t kLanes = 4;
inline constexpr std::uint32_t kRegisters = sizeof(void*) == 8 ? 32 : 16;

// NOLINTBEGIN(google-explicit-constructor): a scalar converts implicitly, filling every lane.
struct F32 {
  F32() = default;
  F32(float32x4_t raw) : v(raw) {}
  F32(float x) : v(vdupq_n_f32(x)) {}
  float32x4_t v;
};
struct I32 {
  I32() = default;
  I32(int32x4_t raw) : v(raw) {}
  I32(std::int32_t x) : v(vdupq_n_s32(x)) {}
  int32x4_t v;
};
// NOLINTEND(google-explicit-constructor)

inline std::int32_t four_bytes(const std::int8_t* p) {
  std::int32_t word = 0;
  std::memcpy(&word, p, sizeof word);
  return word;
}

inline F32 load(const float* p) { return vld1q_f32(p); }
inline I32 load(const std::int32_t* p) { return vld1q_s32(p); }
inline I32 load(const std::int8_t* p) {
  return vmovl_s16(vget_low_s16(vmovl_s8(vreinterpret_s8_s32(vdup_n_s32(four_bytes(p))))));
}
inline I32 load(const std::int16_t* p) { return vmovl_s16(vld1_s16(p)); }
inline F32 load_first(const float* p, std::uint32_t count) {
  return float32x4_t{p[0], count > 1 ? p[1] : 0, count > 2 ? p[2] : 0, 0};
}
inline I32 gather(const std::int32_t* table, I32 at) {
  return int32x4_t{table[at.v[0]], table[at.v[1]], table[at.v[2]], table[at.v[3]]};
}

inline void store(float* p, F32 x) { vst1q_f32(p, x.v); }
inline void store(std::int32_t* p, I32 x) { vst1q_s32(p, x.v); }
inline void store(std::int8_t* p, I32 x) {
  const int16x4_t halves = vmovn_s32(x.v);
  const std::int32_t word =
      vget_lane_s32(vreinterpret_s32_s8(vmovn_s16(vcombine_s16(halves, halves))), 0);
  std::memcpy(p, &word, sizeof word);
}
inline void store(std::int16_t* p, I32 x) { vst1_s16(p, vmovn_s32(x.v)); }
inline void store(std::int64_t* p, I32 x) {
  vst1q_s64(p, vmovl_s32(vget_low_s32(x.v)));
  vst1q_s64(p + 2, vmovl_s32(vget_high_s32(x.v)));
}
inline void copy_vector(std::byte* to, const std::byte* from) {
  vst1q_u8(reinterpret_cast<std::uint8_t*>(to),
           vld1q_u8(reinterpret_cast<const std::uint8_t*>(from)));
}

inline I32 bits_of(F32 x) { return vreinterpretq_s32_f32(x.v); }
inline F32 from_bits(I32 x) { return vreinterpretq_f32_s32(x.v); }
inline F32 to_float(I32 x) { return vcvtq_f32_s32(x.v); }

inline F32 operator+(F32 a, F32 b) { return vaddq_f32(a.v, b.v); }
inline F32 operator-(F32 a, F32 b) { return vsubq_f32(a.v, b.v); }
inline F32 operator*(F32 a, F32 b) { return vmulq_f32(a.v, b.v); }
inline I32 operator<(F32 a, F32 b) { return vreinterpretq_s32_u32(vcltq_f32(a.v, b.v)); }
inline I32 is_nan(F32 x) { return vreinterpretq_s32_u32(vmvnq_u32(vceqq_f32(x.v, x.v))); }
inline F32 at_least(F32 x, F32 low) { return vmaxq_f32(x.v, low.v); }
inline F32 at_most(F32 x, F32 high) { return vminq_f32(x.v, high.v); }

inline I32 operator+(I32 a, I32 b) {
  return vreinterpretq_s32_u32(vreinterpretq_u32_s32(a.v) + vreinterpretq_u32_s32(b.v));
}
inline I32 operator-(I32 a, I32 b) {
  return vreinterpretq_s32_u32(vreinterpretq_u32_s32(a.v) - vreinterpretq_u32_s32(b.v));
}
inline I32 operator*(I32 a, I32 b) {
  return vreinterpretq_s32_u32(vreinterpretq_u32_s32(a.v) * vreinterpretq_u32_s32(b.v));
}
inline I32 operator&(I32 a, I32 b) { return vandq_s32(a.v, b.v); }
inline I32 operator|(I32 a, I32 b) { return vorrq_s32(a.v, b.v); }
inline I32 operator^(I32 a, I32 b) { return veorq_s32(a.v, b.v); }
inline I32 operator<<(I32 x, int bits) { return x.v << bits; }
inline I32 operator>>(I32 x, int bits) { return x.v >> bits; }
inline I32 operator<(I32 a, I32 b) { return vreinterpretq_s32_u32(vcltq_s32(a.v, b.v)); }
inline I32 select(I32 mask, I32 a, I32 b) {
  return vbslq_s32(vreinterpretq_u32_s32(mask.v), a.v, b.v);
}
inline bool is_any(I32 mask) {
  return vget_lane_s64(vreinterpret_s64_s16(vmovn_s32(mask.v)), 0) != 0;
}
inline I32 at_least(I32 x, I32 low) { return vmaxq_s32(x.v, low.v); }
inline I32 at_most(I32 x, I32 high) { return vminq_s32(x.v, high.v); }

inline I32 multiply_short(I32 a, I32 b) { return a * b; }
inline F32 swap_pairs(F32 x) { return vrev64q_f32(x.v); }
inline F32 first_of_pairs(F32 x) { return vtrnq_f32(x.v, x.v).val[0]; }
inline F32 second_of_pairs(F32 x) { return vtrnq_f32(x.v, x.v).val[1]; }
inline F32 reverse_pairs(F32 x) { return vextq_f32(x.v, x.v, 2); }
inline F32 sum_pairs(F32 x, F32 y) {
  const float32x4x2_t parts = vuzpq_f32(x.v, y.v);
  return vaddq_f32(parts.val[0], parts.val[1]);
}
inline I32 multiply_fraction(I32 x, I32 m) { return vqrdmulhq_s32(x.v, m.v); }
inline I32 shift_left(I32 x, I32 bits) { return vshlq_s32(x.v, bits.v); }
inline I32 shift_right_rounded(I32 x, I32 bits) {
  // `vrshlq` rounds halves up. To round them away from zero, first subtract one from each negative
  // lane whose shift is not zero.
  const I32 left = I32(0) - bits;
  return vrshlq_s32(vqaddq_s32(x.v, ((x & left) >> 31).v), left.v);
}

class RightShiftRequantizer {
 public:
  RightShiftRequantizer() = default;
  RightShiftRequantizer(I32 m, I32 bits) : m_(m), left_(I32(0) - bits) {}
  I32 operator()(I32 x) const { return vrshlq_s32(multiply_fraction(x, m_).v, left_.v); }
  // Like `operator()`, but exact for negative results too. Only NEON has this function.
  I32 exactly(I32 x) const {
    return vrshlq_s32(lower_negatives(multiply_fraction(x, m_).v), left_.v);
  }

  // Returns a copy that is prepared for `unrounded`, which gives twice the requantised value,
  // rounded down and saturated, in the upper 16 bits of each lane. That takes a left shift by 17 -
  // bits, which the constructor receives negated. Call only `unrounded` on the copy, and never call
  // `unrounded` on an ordinary `RightShiftRequantizer`.
  RightShiftRequantizer raised() const { return {m_, I32(-17) - left_}; }
  template <bool kMayBeNegative>
  I32 unrounded(I32 x) const {
    const int32x4_t scaled = multiply_fraction(x, m_).v;
    return vqshlq_s32(kMayBeNegative ? lower_negatives(scaled) : scaled, left_.v);
  }

 private:
  // Subtracts one from each negative lane, so that the rounding shift that follows takes halves
  // away from zero.
  static int32x4_t lower_negatives(int32x4_t x) {
#if defined(__aarch64__)
    asm("ssra %0.4s, %0.4s, #31" : "+w"(x));  // GCC's intrinsic would add a register copy.
    return x;
#else
    return vsraq_n_s32(x, x, 31);
#endif
  }

  I32 m_, left_;
};

#if defined(__aarch64__)
inline F32 multiply_add(F32 a, F32 b, F32 c) { return vfmaq_f32(c.v, a.v, b.v); }
// These multiply the high halves of `a` and `b` into wider lanes, and `add_high` adds the products
// to `sums`. They use the `_high` intrinsics, since GCC 12 would otherwise move the halves down
// first.
inline int16x8_t multiply_high(int8x16_t a, int8x16_t b) { return vmull_high_s8(a, b); }
inline int16x8_t add_high(int16x8_t sums, int8x16_t a, int8x16_t b) {
  return vmlal_high_s8(sums, a, b);
}
inline I32 add_high(I32 sums, int16x8_t a, int16x8_t b) { return vmlal_high_s16(sums.v, a, b); }
inline float sum_of_lanes(F32 x) { return vaddvq_f32(x.v); }
inline std::int32_t add_lanes(I32 x) { return vaddvq_s32(x.v); }
inline F32 load_halves(const std::int8_t* p) {
  return vcvt_f32_f16(vreinterpret_f16_s8(vld1_s8(p)));
}
inline F32 operator/(F32 a, F32 b) { return vdivq_f32(a.v, b.v); }
inline F32 square_root(F32 x) { return vsqrtq_f32(x.v); }
// Adds adjacent lanes, and returns {a0 + a1, a2 + a3, b0 + b1, b2 + b3}.
inline I32 add_pairs(I32 a, I32 b) { return vpaddq_s32(a.v, b.v); }
inline std::uint32_t look_up(const std::uint8_t* table, const std::uint8_t* input,
                             std::uint32_t count, std::uint8_t* output) {
  const uint8x16x4_t parts[] = {vld1q_u8_x4(table), vld1q_u8_x4(table + 64),
                                vld1q_u8_x4(table + 128), vld1q_u8_x4(table + 192)};
  for (std::uint32_t at = 0; at + 16 <= count; at += 16) {
    uint8x16_t x = vld1q_u8(input + at);
    uint8x16_t y = x;
    INGOT_UNROLL
    for (const uint8x16x4_t& part : parts) {
      y = vqtbx4q_u8(y, part, x);
      x = vsubq_u8(x, vdupq_n_u8(64));
    }
    vst1q_u8(output + at, y);
  }
  return count / 16 * 16;
}
#else
// On ARMv7 this multiply-add is one instruction, but is not fused and so rounds twice. The fused
// instruction needs VFPv4, which the Cortex-A8 and A9 lack.
inline F32 multiply_add(F32 a, F32 b, F32 c) { return vmlaq_f32(c.v, a.v, b.v); }
inline int16x8_t multiply_high(int8x16_t a, int8x16_t b) {
  return vmull_s8(vget_high_s8(a), vget_high_s8(b));
}
inline int16x8_t add_high(int16x8_t sums, int8x16_t a, int8x16_t b) {
  return vmlal_s8(sums, vget_high_s8(a), vget_high_s8(b));
}
inline I32 add_high(I32 sums, int16x8_t a, int16x8_t b) {
  return vmlal_s16(sums.v, vget_high_s16(a), vget_high_s16(b));
}
// ARMv7's NEON can only estimate quotients and square roots, so the scalar FPU computes them.
inline F32 operator/(F32 a, F32 b) { return a.v / b.v; }
inline F32 square_root(F32 x) {
  return float32x4_t{__builtin_sqrtf(x.v[0]), __builtin_sqrtf(x.v[1]), __builtin_sqrtf(x.v[2]),
                     __builtin_sqrtf(x.v[3])};
}
inline I32 add_pairs(I32 a, I32 b) {
  return vcombine_s32(vpadd_s32(vget_low_s32(a.v), vget_high_s32(a.v)),
                      vpadd_s32(vget_low_s32(b.v), vget_high_s32(b.v)));
}
// On ARMv7 the 256-byte table would fill every vector register, so this translates no bytes and
// leaves them all to the caller's scalar loop.
inline std::uint32_t look_up(const std::uint8_t* /*table*/, const std::uint8_t* /*input*/,
                             std::uint32_t /*count*/, std::uint8_t* /*output*/) {
  return 0;
}
#endif

}  // namespace ingot::simd::INGOT_ISA
