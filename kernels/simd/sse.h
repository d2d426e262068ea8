// The vector types and operations for SSE2, the x86-64 baseline. Include "kernels/simd/begin.h"
// instead of this file.
//
// The contracts in this file apply to every instruction set. Loads and stores need only the
// alignment of one element. A comparison returns an `I32`, or a type that converts to one, with all
// bits set in the lanes where the comparison is true.
#pragma once

namespace ingot::simd::sse {

inline constexpr std::uint32_t kLanes = 4;
inline constexpr std::uint32_t kRegisters = 16;

// NOLINTBEGIN(google-explicit-constructor): a scalar converts implicitly, filling every lane.
struct F32 {
  F32() = default;
  F32(__m128 raw) : v(raw) {}
  F32(float x) : v(_mm_set1_ps(x)) {}
  __m128 v;
};
struct I32 {
  I32() = default;
  I32(__m128i raw) : v(raw) {}
  I32(std::int32_t x) : v(_mm_set1_epi32(x)) {}
  __m128i v;
};
// NOLINTEND(google-explicit-constructor)

inline F32 load(const float* p) { return _mm_loadu_ps(p); }
inline I32 load(const std::int32_t* p) {
  return _mm_loadu_si128(reinterpret_cast<const __m128i*>(p));
}
inline I32 load(const std::int8_t* p) {
  const __m128i pairs = _mm_unpacklo_epi8(_mm_loadu_si32(p), _mm_loadu_si32(p));
  return _mm_srai_epi32(_mm_unpacklo_epi16(pairs, pairs), 24);
}
inline I32 load(const std::int16_t* p) {
  return _mm_srai_epi32(_mm_unpacklo_epi16(_mm_setzero_si128(), _mm_loadu_si64(p)), 16);
}
// Loads the first `count` lanes and zeroes the rest. `count` must be from 1 to kLanes - 1.
inline F32 load_first(const float* p, std::uint32_t count) {
  return _mm_setr_ps(p[0], count > 1 ? p[1] : 0, count > 2 ? p[2] : 0, 0);
}
inline I32 gather(const std::int32_t* table, I32 indices) {
  alignas(16) std::array<std::uint32_t, kLanes> at;
  _mm_store_si128(reinterpret_cast<__m128i*>(at.data()), indices.v);
  return _mm_setr_epi32(table[at[0]], table[at[1]], table[at[2]], table[at[3]]);
}

inline void store(float* p, F32 x) { _mm_storeu_ps(p, x.v); }
inline void store(std::int32_t* p, I32 x) { _mm_storeu_si128(reinterpret_cast<__m128i*>(p), x.v); }
// Narrows each lane to int8 and stores it. Every lane's value must fit in an int8.
inline void store(std::int8_t* p, I32 x) {
  const __m128i halves = _mm_packs_epi32(x.v, x.v);
  _mm_storeu_si32(p, _mm_packs_epi16(halves, halves));
}
inline void store(std::int16_t* p, I32 x) { _mm_storeu_si64(p, _mm_packs_epi32(x.v, x.v)); }
// Widens each lane to int64 and stores it. No lane may be negative.
inline void store(std::int64_t* p, I32 x) {
  _mm_storeu_si128(reinterpret_cast<__m128i*>(p), _mm_unpacklo_epi32(x.v, _mm_setzero_si128()));
  _mm_storeu_si128(reinterpret_cast<__m128i*>(p + 2), _mm_unpackhi_epi32(x.v, _mm_setzero_si128()));
}
// Copies as many bytes as one vector register holds.
inline void copy_vector(std::byte* to, const std::byte* from) {
  _mm_storeu_si128(reinterpret_cast<__m128i*>(to),
                   _mm_loadu_si128(reinterpret_cast<const __m128i*>(from)));
}

inline I32 bits_of(F32 x) { return _mm_castps_si128(x.v); }
inline F32 from_bits(I32 x) { return _mm_castsi128_ps(x.v); }
inline F32 to_float(I32 x) { return _mm_cvtepi32_ps(x.v); }

// Converts each lane to int32. Every lane must be a whole number that fits in an int32.
inline I32 to_integer(F32 x) { return _mm_cvttps_epi32(x.v); }

inline F32 operator+(F32 a, F32 b) { return _mm_add_ps(a.v, b.v); }
inline F32 operator-(F32 a, F32 b) { return _mm_sub_ps(a.v, b.v); }
inline F32 operator*(F32 a, F32 b) { return _mm_mul_ps(a.v, b.v); }
inline F32 operator/(F32 a, F32 b) { return _mm_div_ps(a.v, b.v); }
inline I32 operator<(F32 a, F32 b) { return bits_of(_mm_cmplt_ps(a.v, b.v)); }
inline I32 is_nan(F32 x) { return bits_of(_mm_cmpunord_ps(x.v, x.v)); }
// Returns a * b + c. The operation is fused on instruction sets that support that.
inline F32 multiply_add(F32 a, F32 b, F32 c) { return a * b + c; }
inline F32 square_root(F32 x) { return _mm_sqrt_ps(x.v); }
// These treat lanes 0 and 1 as a pair, and so on. From "a b c d" they make "b a d c", "a a c c",
// "b b d d" and "c d a b". `add_pairs` gives the sums of the pairs of `x`, and then of `y`.
inline F32 swap_pairs(F32 x) { return _mm_shuffle_ps(x.v, x.v, 0b10'11'00'01); }
inline F32 first_of_pairs(F32 x) { return _mm_shuffle_ps(x.v, x.v, 0b10'10'00'00); }
inline F32 second_of_pairs(F32 x) { return _mm_shuffle_ps(x.v, x.v, 0b11'11'01'01); }
inline F32 reverse_pairs(F32 x) { return _mm_shuffle_ps(x.v, x.v, 0b01'00'11'10); }
inline F32 sum_pairs(F32 x, F32 y) {
  return _mm_add_ps(_mm_shuffle_ps(x.v, y.v, 0b10'00'10'00),
                    _mm_shuffle_ps(x.v, y.v, 0b11'01'11'01));
}
// These clamp `x` from below or from above. A NaN in `x` is preserved. If the bound is NaN, the
// result depends on the instruction set.
inline F32 at_least(F32 x, F32 low) { return _mm_max_ps(low.v, x.v); }
inline F32 at_most(F32 x, F32 high) { return _mm_min_ps(high.v, x.v); }

// Integer arithmetic wraps on overflow.
inline I32 operator+(I32 a, I32 b) { return _mm_add_epi32(a.v, b.v); }
inline I32 operator-(I32 a, I32 b) { return _mm_sub_epi32(a.v, b.v); }
inline I32 operator&(I32 a, I32 b) { return _mm_and_si128(a.v, b.v); }
inline I32 operator|(I32 a, I32 b) { return _mm_or_si128(a.v, b.v); }
inline I32 operator^(I32 a, I32 b) { return _mm_xor_si128(a.v, b.v); }
inline I32 operator<<(I32 x, int bits) { return _mm_slli_epi32(x.v, bits); }
inline I32 operator>>(I32 x, int bits) { return _mm_srai_epi32(x.v, bits); }
inline I32 operator<(I32 a, I32 b) { return _mm_cmplt_epi32(a.v, b.v); }
inline I32 select(I32 mask, I32 a, I32 b) {
  return (mask & a) | I32(_mm_andnot_si128(mask.v, b.v));
}
inline bool is_any(I32 mask) { return _mm_movemask_epi8(mask.v) != 0; }
inline I32 at_least(I32 x, I32 low) { return select(x < low, low, x); }
inline I32 at_most(I32 x, I32 high) { return select(high < x, high, x); }

// Returns the low 32 bits of (a * b + addend) >> shift in each lane, where the product is unsigned
// and has 64 bits.
inline I32 multiply_wide(I32 a, I32 b, std::int64_t addend, int shift) {
  const __m128i add = _mm_set1_epi64x(addend);
  const __m128i even = _mm_add_epi64(_mm_mul_epu32(a.v, b.v), add);
  const __m128i odd =
      _mm_add_epi64(_mm_mul_epu32(_mm_srli_epi64(a.v, 32), _mm_srli_epi64(b.v, 32)), add);
  return select(_mm_set1_epi64x(UINT32_MAX), _mm_srli_epi64(even, shift),
                _mm_slli_epi64(odd, 32 - shift));
}
// Returns 2^bits in each lane. SSE2 cannot shift each lane by a different amount, so such shifts
// multiply by this value instead. For 2^31 the conversion overflows and gives 0x80000000, which is
// the right bit pattern.
inline I32 two_to_the(I32 bits) { return _mm_cvttps_epi32(from_bits((bits + 127) << 23).v); }

inline I32 operator*(I32 a, I32 b) { return multiply_wide(a, b, 0, 0); }
// These two exist only on x86. `load_pairs` widens int8 values to int16, two in each lane.
// `multiply_pairs` multiplies such pairs element by element, and adds each lane's two products.
inline I32 load_pairs(const std::int8_t* p) {
  const __m128i bytes = _mm_loadu_si64(p);
  return _mm_srai_epi16(_mm_unpacklo_epi8(bytes, bytes), 8);
}
inline I32 multiply_pairs(I32 a, I32 b) { return _mm_madd_epi16(a.v, b.v); }
// Returns a * b faster than `operator*` does. Every lane's value must fit in an int16.
inline I32 multiply_short(I32 a, I32 b) { return multiply_pairs(a, b & 0xFFFF); }
// Returns x * m / 2^31, with halves rounded up. `m` must not be negative.
inline I32 multiply_fraction(I32 x, I32 m) {
  return multiply_wide(x ^ INT32_MIN, m, 1 << 30, 31) - m;
}
// Shifts each lane of `x` left by the matching lane of `bits`, which must be from 0 to 31.
inline I32 shift_left(I32 x, I32 bits) { return x * two_to_the(bits); }
// Returns x / 2^bits, with halves rounded away from zero. Each lane of `bits` must be from 0 to 31.
inline I32 shift_right_rounded(I32 x, I32 bits) {
  const I32 sign = x >> 31;
  return (multiply_wide((x ^ sign) - sign, two_to_the(I32(31) - bits), 1 << 30, 31) ^ sign) - sign;
}

// A fast path for requantisation. It computes `multiply_fraction` by `m` and then
// `shift_right_rounded` by `bits`, which must be at least 1. On some instruction sets a negative
// result may be one too high, so use it only where negative results are clamped away.
class RightShiftRequantizer {
 public:
  RightShiftRequantizer() = default;
  RightShiftRequantizer(I32 m, I32 bits) : m_(m), bits_(bits) {}
  I32 operator()(I32 x) const { return shift_right_rounded(multiply_fraction(x, m_), bits_); }

 private:
  I32 m_, bits_;
};

// Translates `input` to `output` through a table of 256 bytes, in whole vectors only, and returns
// the number of bytes translated. The caller does the rest with a scalar loop. SSE2 has no byte
// shuffle, so this version translates none.
inline std::uint32_t look_up(const std::uint8_t* /*table*/, const std::uint8_t* /*input*/,
                             std::uint32_t /*count*/, std::uint8_t* /*output*/) {
  return 0;
}

}  // namespace ingot::simd::sse
