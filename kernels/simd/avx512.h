// The vector types and operations for AVX-512 F, BW, DQ and VL; sse.h documents them. Include
// "kernels/simd/begin.h" instead of this file.
#pragma once

namespace ingot::simd::avx512 {

inline constexpr std::uint32_t kLanes = 16;
inline constexpr std::uint32_t kRegisters = 32;

// NOLINTBEGIN(google-explicit-constructor): a scalar converts implicitly, filling every lane.
struct F32 {
  F32() = default;
  F32(__m512 raw) : v(raw) {}
  F32(float x) : v(_mm512_set1_ps(x)) {}
  __m512 v;
};
struct I32 {
  I32() = default;
  I32(__m512i raw) : v(raw) {}
  I32(std::int32_t x) : v(_mm512_set1_epi32(x)) {}
  __m512i v;
};
// NOLINTEND(google-explicit-constructor)

// The result of a comparison. It stays in a mask register if it is only passed to `select`, and
// converts to an `I32` for any other use.
struct Mask {
  operator I32() const { return _mm512_movm_epi32(bits); }  // NOLINT(google-explicit-constructor)
  __mmask16 bits;
};

inline __mmask16 first(std::uint32_t count) { return static_cast<__mmask16>((1U << count) - 1); }

inline F32 load(const float* p) { return _mm512_loadu_ps(p); }
inline I32 load(const std::int32_t* p) { return _mm512_loadu_si512(p); }
inline I32 load(const std::int8_t* p) { return _mm512_cvtepi8_epi32(_mm_loadu_epi8(p)); }
inline I32 load(const std::int16_t* p) { return _mm512_cvtepi16_epi32(_mm256_loadu_epi16(p)); }
inline F32 load_halves(const std::int8_t* p) { return _mm512_cvtph_ps(_mm256_loadu_epi8(p)); }
inline F32 load_first(const float* p, std::uint32_t count) {
  return _mm512_maskz_loadu_ps(first(count), p);
}
inline I32 load_first(const std::int32_t* p, std::uint32_t count) {
  return _mm512_maskz_loadu_epi32(first(count), p);
}
inline I32 load_first(const std::int8_t* p, std::uint32_t count) {
  return _mm512_cvtepi8_epi32(_mm_maskz_loadu_epi8(first(count), p));
}
inline I32 gather(const std::int32_t* table, I32 indices) {
  return _mm512_i32gather_epi32(indices.v, table, 4);
}

inline void store(float* p, F32 x) { _mm512_storeu_ps(p, x.v); }
inline void store(std::int32_t* p, I32 x) { _mm512_storeu_si512(p, x.v); }
inline void store(std::int8_t* p, I32 x) { _mm_storeu_epi8(p, _mm512_cvtepi32_epi8(x.v)); }
inline void store(std::int16_t* p, I32 x) { _mm256_storeu_epi16(p, _mm512_cvtepi32_epi16(x.v)); }
inline void store(std::int64_t* p, I32 x) {
  _mm512_storeu_si512(p, _mm512_cvtepu32_epi64(_mm512_castsi512_si256(x.v)));
  _mm512_storeu_si512(p + 8, _mm512_cvtepu32_epi64(_mm512_extracti64x4_epi64(x.v, 1)));
}
inline void store_first(float* p, F32 x, std::uint32_t count) {
  _mm512_mask_storeu_ps(p, first(count), x.v);
}
inline void store_first(std::int8_t* p, I32 x, std::uint32_t count) {
  _mm_mask_storeu_epi8(p, first(count), _mm512_cvtepi32_epi8(x.v));
}
inline void copy_vector(std::byte* to, const std::byte* from) {
  _mm512_storeu_si512(to, _mm512_loadu_si512(from));
}

inline I32 bits_of(F32 x) { return _mm512_castps_si512(x.v); }
inline F32 from_bits(I32 x) { return _mm512_castsi512_ps(x.v); }
inline F32 to_float(I32 x) { return _mm512_cvtepi32_ps(x.v); }
inline I32 to_integer(F32 x) { return _mm512_cvttps_epi32(x.v); }

inline F32 operator+(F32 a, F32 b) { return _mm512_add_ps(a.v, b.v); }
inline F32 operator-(F32 a, F32 b) { return _mm512_sub_ps(a.v, b.v); }
inline F32 operator*(F32 a, F32 b) { return _mm512_mul_ps(a.v, b.v); }
inline F32 operator/(F32 a, F32 b) { return _mm512_div_ps(a.v, b.v); }
inline Mask operator<(F32 a, F32 b) { return {_mm512_cmp_ps_mask(a.v, b.v, _CMP_LT_OQ)}; }
inline Mask is_nan(F32 x) { return {_mm512_cmp_ps_mask(x.v, x.v, _CMP_UNORD_Q)}; }
inline F32 multiply_add(F32 a, F32 b, F32 c) { return _mm512_fmadd_ps(a.v, b.v, c.v); }
inline F32 square_root(F32 x) { return _mm512_sqrt_ps(x.v); }
inline F32 swap_pairs(F32 x) { return _mm512_permute_ps(x.v, 0b10'11'00'01); }
inline F32 first_of_pairs(F32 x) { return _mm512_moveldup_ps(x.v); }
inline F32 second_of_pairs(F32 x) { return _mm512_movehdup_ps(x.v); }
inline F32 reverse_pairs(F32 x) {
  return _mm512_permutexvar_ps(
      _mm512_set_epi32(1, 0, 3, 2, 5, 4, 7, 6, 9, 8, 11, 10, 13, 12, 15, 14), x.v);
}
inline F32 sum_pairs(F32 x, F32 y) {
  const __m512i firsts =
      _mm512_set_epi32(30, 28, 26, 24, 22, 20, 18, 16, 14, 12, 10, 8, 6, 4, 2, 0);
  return _mm512_permutex2var_ps((x + swap_pairs(x)).v, firsts, (y + swap_pairs(y)).v);
}
inline F32 at_least(F32 x, F32 low) { return _mm512_max_ps(low.v, x.v); }
inline F32 at_most(F32 x, F32 high) { return _mm512_min_ps(high.v, x.v); }
inline F32 times_two_to_the(F32 x, F32 power) { return _mm512_scalef_ps(x.v, power.v); }
inline F32 select(Mask mask, F32 a, F32 b) { return _mm512_mask_blend_ps(mask.bits, b.v, a.v); }
inline std::int32_t add_lanes(I32 x) { return _mm512_reduce_add_epi32(x.v); }
inline float sum_of_lanes(F32 x) { return _mm512_reduce_add_ps(x.v); }
inline float largest_lane(F32 x) { return _mm512_reduce_max_ps(x.v); }

inline I32 operator+(I32 a, I32 b) { return _mm512_add_epi32(a.v, b.v); }
inline I32 operator-(I32 a, I32 b) { return _mm512_sub_epi32(a.v, b.v); }
inline I32 operator*(I32 a, I32 b) { return _mm512_mullo_epi32(a.v, b.v); }
inline I32 operator&(I32 a, I32 b) { return _mm512_and_si512(a.v, b.v); }
inline I32 operator|(I32 a, I32 b) { return _mm512_or_si512(a.v, b.v); }
inline I32 operator^(I32 a, I32 b) { return _mm512_xor_si512(a.v, b.v); }
inline I32 operator<<(I32 x, int bits) {
  return _mm512_slli_epi32(x.v, static_cast<unsigned>(bits));
}
inline I32 operator>>(I32 x, int bits) {
  return _mm512_srai_epi32(x.v, static_cast<unsigned>(bits));
}
inline Mask operator<(I32 a, I32 b) { return {_mm512_cmplt_epi32_mask(a.v, b.v)}; }
inline I32 select(Mask mask, I32 a, I32 b) { return _mm512_mask_blend_epi32(mask.bits, b.v, a.v); }
inline I32 select(I32 mask, I32 a, I32 b) {
  return _mm512_ternarylogic_epi32(mask.v, a.v, b.v, 0xCA);
}
inline bool is_any(I32 mask) { return _mm512_movepi32_mask(mask.v) != 0; }
inline I32 at_least(I32 x, I32 low) { return _mm512_max_epi32(x.v, low.v); }
inline I32 at_most(I32 x, I32 high) { return _mm512_min_epi32(x.v, high.v); }

inline I32 odd_lanes(I32 x) { return _mm512_shuffle_epi32(x.v, _MM_PERM_DDBB); }
inline I32 load_pairs(const std::int8_t* p) { return _mm512_cvtepi8_epi16(_mm256_loadu_epi8(p)); }
inline I32 multiply_pairs(I32 a, I32 b) { return _mm512_madd_epi16(a.v, b.v); }
inline I32 multiply_short(I32 a, I32 b) { return multiply_pairs(a, b & 0xFFFF); }
inline I32 shift_left(I32 x, I32 bits) { return _mm512_sllv_epi32(x.v, bits.v); }
inline I32 multiply_fraction(I32 x, I32 m) {
  const __m512i half = _mm512_set1_epi64(1 << 30);
  const __m512i even = _mm512_add_epi64(_mm512_mul_epi32(x.v, m.v), half);
  const __m512i odd = _mm512_add_epi64(_mm512_mul_epi32(odd_lanes(x).v, odd_lanes(m).v), half);
  return _mm512_mask_blend_epi32(0xAAAA, _mm512_srli_epi64(even, 31), _mm512_add_epi64(odd, odd));
}
inline I32 shift_right_rounded(I32 x, I32 bits) {
  const __m512i rounded =
      _mm512_srlv_epi32((I32(_mm512_abs_epi32(x.v)) + shift_left(1, bits - 1)).v, bits.v);
  return _mm512_mask_sub_epi32(rounded, _mm512_movepi32_mask(x.v), _mm512_setzero_si512(), rounded);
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
    const __m512i even = _mm512_add_epi64(_mm512_mul_epi32(x.v, m_.v), even_.v);
    const __m512i odd = _mm512_add_epi64(_mm512_mul_epi32(odd_lanes(x).v, odd_m_.v), odd_.v);
    return _mm512_srav_epi32(_mm512_mask_shuffle_epi32(odd, 0x5555, even, _MM_PERM_DDBB), bits_.v);
  }

 private:
  static I32 half(I32 bits) {
    const __m512i first = _mm512_set1_epi64(1 << 30);
    return _mm512_add_epi64(_mm512_sllv_epi64(first, _mm512_maskz_mov_epi32(0x5555, bits.v)),
                            first);
  }

  I32 m_, odd_m_, bits_, even_, odd_;
};

inline std::uint32_t look_up(const std::uint8_t* table, const std::uint8_t* input,
                             std::uint32_t count, std::uint8_t* output) {
  // One permutation of 16-bit words covers 128 table entries, and fetches them in pairs. Bit 7 of
  // the index then selects the half of the table, and bit 0 selects the entry within the pair.
  for (std::uint32_t at = 0; at + 32 <= count; at += 32) {
    const __m512i x = _mm512_cvtepu8_epi16(_mm256_loadu_epi8(input + at));
    const auto half = [&](const std::uint8_t* entries) {
      return _mm512_permutex2var_epi16(_mm512_loadu_si512(entries), _mm512_srli_epi16(x, 1),
                                       _mm512_loadu_si512(entries + 64));
    };
    const __m512i pairs = _mm512_mask_blend_epi16(_mm512_test_epi16_mask(x, _mm512_set1_epi16(128)),
                                                  half(table), half(table + 128));
    const __m512i y =
        _mm512_mask_srli_epi16(pairs, _mm512_test_epi16_mask(x, _mm512_set1_epi16(1)), pairs, 8);
    _mm256_storeu_epi8(output + at, _mm512_cvtepi16_epi8(y));
  }
  return count / 32 * 32;
}

}  // namespace ingot::simd::avx512
