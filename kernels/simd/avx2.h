// The vector types and operations for AVX2 with FMA; sse.h documents them. Include
// "kernels/simd/begin.h" instead of this file.
#pragma once

namespace ingot::simd::avx2 {

inline constexpr std::uint32_t kLanes = 8;
inline constexpr std::uint32_t kRegisters = 16;

// NOLINTBEGIN(google-explicit-constructor): a scalar converts implicitly, filling every lane.
struct F32 {
  F32() = default;
  F32(__m256 raw) : v(raw) {}
  F32(float x) : v(_mm256_set1_ps(x)) {}
  __m256 v;
};
struct I32 {
  I32() = default;
  I32(__m256i raw) : v(raw) {}
  I32(std::int32_t x) : v(_mm256_set1_epi32(x)) {}
  __m256i v;
};
// NOLINTEND(google-explicit-constructor)

inline __m128i low_half(I32 x) { return _mm256_castsi256_si128(x.v); }
inline __m128i high_half(I32 x) { return _mm256_extracti128_si256(x.v, 1); }

inline F32 load(const float* p) { return _mm256_loadu_ps(p); }
inline I32 load(const std::int32_t* p) {
  return _mm256_loadu_si256(reinterpret_cast<const __m256i*>(p));
}
inline I32 load(const std::int8_t* p) { return _mm256_cvtepi8_epi32(_mm_loadu_si64(p)); }
inline I32 load(const std::int16_t* p) {
  return _mm256_cvtepi16_epi32(_mm_loadu_si128(reinterpret_cast<const __m128i*>(p)));
}
inline F32 load_halves(const std::int8_t* p) {
  return _mm256_cvtph_ps(_mm_loadu_si128(reinterpret_cast<const __m128i*>(p)));
}
inline F32 load_first(const float* p, std::uint32_t count) {
  const __m256i lanes = _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7);
  return _mm256_maskload_ps(p, _mm256_cmpgt_epi32(I32(static_cast<std::int32_t>(count)).v, lanes));
}
inline I32 gather(const std::int32_t* table, I32 indices) {
  return _mm256_i32gather_epi32(table, indices.v, 4);
}

inline void store(float* p, F32 x) { _mm256_storeu_ps(p, x.v); }
inline void store(std::int32_t* p, I32 x) {
  _mm256_storeu_si256(reinterpret_cast<__m256i*>(p), x.v);
}
inline void store(std::int8_t* p, I32 x) {
  const __m128i halves = _mm_packs_epi32(low_half(x), high_half(x));
  _mm_storeu_si64(p, _mm_packs_epi16(halves, halves));
}
inline void store(std::int16_t* p, I32 x) {
  _mm_storeu_si128(reinterpret_cast<__m128i*>(p), _mm_packs_epi32(low_half(x), high_half(x)));
}
inline void store(std::int64_t* p, I32 x) {
  _mm256_storeu_si256(reinterpret_cast<__m256i*>(p), _mm256_cvtepu32_epi64(low_half(x)));
  _mm256_storeu_si256(reinterpret_cast<__m256i*>(p + 4), _mm256_cvtepu32_epi64(high_half(x)));
}
inline void copy_vector(std::byte* to, const std::byte* from) {
  _mm256_storeu_si256(reinterpret_cast<__m256i*>(to),
                      _mm256_loadu_si256(reinterpret_cast<const __m256i*>(from)));
}

inline I32 bits_of(F32 x) { return _mm256_castps_si256(x.v); }
inline F32 from_bits(I32 x) { return _mm256_castsi256_ps(x.v); }
inline F32 to_float(I32 x) { return _mm256_cvtepi32_ps(x.v); }

inline I32 to_integer(F32 x) { return _mm256_cvttps_epi32(x.v); }

inline F32 operator+(F32 a, F32 b) { return _mm256_add_ps(a.v, b.v); }
inline F32 operator-(F32 a, F32 b) { return _mm256_sub_ps(a.v, b.v); }
inline F32 operator*(F32 a, F32 b) { return _mm256_mul_ps(a.v, b.v); }
inline F32 operator/(F32 a, F32 b) { return _mm256_div_ps(a.v, b.v); }
inline I32 operator<(F32 a, F32 b) { return bits_of(_mm256_cmp_ps(a.v, b.v, _CMP_LT_OQ)); }
inline I32 is_nan(F32 x) { return bits_of(_mm256_cmp_ps(x.v, x.v, _CMP_UNORD_Q)); }
inline F32 multiply_add(F32 a, F32 b, F32 c) { return _mm256_fmadd_ps(a.v, b.v, c.v); }
inline F32 square_root(F32 x) { return _mm256_sqrt_ps(x.v); }
inline F32 swap_pairs(F32 x) { return _mm256_permute_ps(x.v, 0b10'11'00'01); }
inline F32 first_of_pairs(F32 x) { return _mm256_moveldup_ps(x.v); }
inline F32 second_of_pairs(F32 x) { return _mm256_movehdup_ps(x.v); }
inline F32 reverse_pairs(F32 x) {
  return _mm256_permutevar8x32_ps(x.v, _mm256_setr_epi32(6, 7, 4, 5, 2, 3, 0, 1));
}
inline F32 sum_pairs(F32 x, F32 y) {
  return _mm256_permutevar8x32_ps(_mm256_hadd_ps(x.v, y.v),
                                  _mm256_setr_epi32(0, 1, 4, 5, 2, 3, 6, 7));
}
inline F32 at_least(F32 x, F32 low) { return _mm256_max_ps(low.v, x.v); }
inline F32 at_most(F32 x, F32 high) { return _mm256_min_ps(high.v, x.v); }

inline I32 operator+(I32 a, I32 b) { return _mm256_add_epi32(a.v, b.v); }
inline I32 operator-(I32 a, I32 b) { return _mm256_sub_epi32(a.v, b.v); }
inline I32 operator*(I32 a, I32 b) { return _mm256_mullo_epi32(a.v, b.v); }
inline I32 operator&(I32 a, I32 b) { return _mm256_and_si256(a.v, b.v); }
inline I32 operator|(I32 a, I32 b) { return _mm256_or_si256(a.v, b.v); }
inline I32 operator^(I32 a, I32 b) { return _mm256_xor_si256(a.v, b.v); }
inline I32 operator<<(I32 x, int bits) { return _mm256_slli_epi32(x.v, bits); }
inline I32 operator>>(I32 x, int bits) { return _mm256_srai_epi32(x.v, bits); }
inline I32 operator<(I32 a, I32 b) { return _mm256_cmpgt_epi32(b.v, a.v); }
inline I32 select(I32 mask, I32 a, I32 b) { return _mm256_blendv_epi8(b.v, a.v, mask.v); }
inline bool is_any(I32 mask) { return _mm256_movemask_epi8(mask.v) != 0; }
inline I32 at_least(I32 x, I32 low) { return _mm256_max_epi32(x.v, low.v); }
inline I32 at_most(I32 x, I32 high) { return _mm256_min_epi32(x.v, high.v); }

inline std::int32_t add_lanes(I32 x) {
  __m128i sum = _mm_add_epi32(low_half(x), high_half(x));
  sum = _mm_add_epi32(sum, _mm_unpackhi_epi64(sum, sum));
  return _mm_cvtsi128_si32(_mm_add_epi32(sum, _mm_srli_epi64(sum, 32)));
}
inline I32 odd_lanes(I32 x) { return _mm256_shuffle_epi32(x.v, 0b11'11'01'01); }
inline I32 load_pairs(const std::int8_t* p) {
  return _mm256_cvtepi8_epi16(_mm_loadu_si128(reinterpret_cast<const __m128i*>(p)));
}
inline I32 multiply_pairs(I32 a, I32 b) { return _mm256_madd_epi16(a.v, b.v); }
inline I32 multiply_short(I32 a, I32 b) { return multiply_pairs(a, b & 0xFFFF); }
inline I32 multiply_fraction(I32 x, I32 m) {
  const __m256i half = _mm256_set1_epi64x(1 << 30);
  const __m256i even = _mm256_add_epi64(_mm256_mul_epi32(x.v, m.v), half);
  const __m256i odd = _mm256_add_epi64(_mm256_mul_epi32(odd_lanes(x).v, odd_lanes(m).v), half);
  return _mm256_blend_epi32(_mm256_srli_epi64(even, 31), _mm256_add_epi64(odd, odd), 0b1010'1010);
}
inline I32 shift_left(I32 x, I32 bits) { return _mm256_sllv_epi32(x.v, bits.v); }
inline I32 shift_right_rounded(I32 x, I32 bits) {
  // If `bits` is 0, the rounding term is 1 shifted by -1, for which the instruction gives zero.
  const I32 rounded = I32(_mm256_abs_epi32(x.v)) + shift_left(1, bits - 1);
  return _mm256_sign_epi32(_mm256_srlv_epi32(rounded.v, bits.v), x.v);
}

// Requantises by a multiplier and a right shift; sse.h states the contract. Both rounding terms are
// added to the 64-bit product at once, and only the high word of that sum is needed.
class RightShiftRequantizer {
 public:
  RightShiftRequantizer() = default;
  RightShiftRequantizer(I32 m, I32 bits)
      : m_(m),
        odd_m_(odd_lanes(m)),
        bits_(bits - 1),
        even_(half(bits)),
        odd_(half(odd_lanes(bits))) {}

  I32 operator()(I32 x) const {
    const __m256i even = _mm256_add_epi64(_mm256_mul_epi32(x.v, m_.v), even_.v);
    const __m256i odd = _mm256_add_epi64(_mm256_mul_epi32(odd_lanes(x).v, odd_m_.v), odd_.v);
    return _mm256_srav_epi32(_mm256_blend_epi32(odd_lanes(even).v, odd, 0b1010'1010), bits_.v);
  }

 private:
  static I32 half(I32 bits) {
    const __m256i first = _mm256_set1_epi64x(1 << 30);
    return _mm256_add_epi64(_mm256_sllv_epi64(first, (bits & _mm256_set1_epi64x(UINT32_MAX)).v),
                            first);
  }

  I32 m_, odd_m_, bits_, even_, odd_;
};

inline std::uint32_t look_up(const std::uint8_t* table, const std::uint8_t* input,
                             std::uint32_t count, std::uint8_t* output) {
  const auto* rows = reinterpret_cast<const __m128i*>(table);
  for (std::uint32_t at = 0; at + 32 <= count; at += 32) {
    __m256i x = _mm256_loadu_si256(reinterpret_cast<const __m256i*>(input + at));
    __m256i y = _mm256_setzero_si256();
    // Look up the table 16 entries at a time. A shuffle gives zero for an index whose top bit is
    // set, and the saturating addition of 0x70 sets that bit for every index outside the current
    // 16.
    INGOT_UNROLL
    for (std::size_t row = 0; row < 16; ++row) {
      const __m256i entries = _mm256_broadcastsi128_si256(_mm_loadu_si128(rows + row));
      y = _mm256_or_si256(
          y, _mm256_shuffle_epi8(entries, _mm256_adds_epu8(x, _mm256_set1_epi8(0x70))));
      x = _mm256_sub_epi8(x, _mm256_set1_epi8(16));
    }
    _mm256_storeu_si256(reinterpret_cast<__m256i*>(output + at), y);
  }
  return count / 32 * 32;
}

}  // namespace ingot::simd::avx2
