// The limits of numbers, their bits, and the overloads of the C library's mathematics.
#undef isinf
#undef isnan
#undef signbit

namespace std {
inline namespace ingot_subset {

template <typename T>
struct numeric_limits {
  static constexpr int digits = 8 * sizeof(T) - is_signed_v<T>;
  static constexpr T max() { return static_cast<T>(UINT64_MAX >> (64 - digits)); }
  static constexpr T min() { return static_cast<T>(~max()); }
  static constexpr T lowest() { return min(); }
};
template <floating_point T>
struct numeric_limits<T> {
  static constexpr int digits = same_as<T, float> ? __FLT_MANT_DIG__ : __DBL_MANT_DIG__;
  static constexpr T max() { return static_cast<T>(same_as<T, float> ? __FLT_MAX__ : __DBL_MAX__); }
  static constexpr T lowest() { return -max(); }
  static constexpr T infinity() { return __builtin_inff(); }
  static constexpr T quiet_NaN() { return __builtin_nanf(""); }
};

namespace numbers {
template <typename T>
inline constexpr T pi_v = static_cast<T>(3.14159265358979323846);
template <typename T>
inline constexpr T ln2_v = static_cast<T>(0.69314718055994530942);
template <typename T>
inline constexpr T sqrt2_v = static_cast<T>(1.41421356237309504880);
inline constexpr double ln2 = ln2_v<double>;
inline constexpr double sqrt2 = sqrt2_v<double>;
}  // namespace numbers

enum class endian { little = __ORDER_LITTLE_ENDIAN__, native = __BYTE_ORDER__ };

template <typename To, typename From>
constexpr To bit_cast(const From& x) {
  return __builtin_bit_cast(To, x);
}
template <unsigned_integral T>
constexpr int bit_width(T x) {
  if constexpr (sizeof x > sizeof(unsigned))
    return x == 0 ? 0 : 64 - __builtin_clzll(x);
  else
    return x == 0 ? 0 : 32 - __builtin_clz(x);
}
template <unsigned_integral T>
constexpr int countl_zero(T x) {
  return numeric_limits<T>::digits - std::bit_width(x);
}
template <unsigned_integral T>
constexpr bool has_single_bit(T x) {
  return x != 0 && (x & (x - 1)) == 0;
}

constexpr auto abs(integral auto x) { return x < 0 ? -x : +x; }
constexpr float abs(float x) { return __builtin_fabsf(x); }
constexpr bool isinf(floating_point auto x) { return __builtin_isinf(x); }
constexpr bool isnan(floating_point auto x) { return __builtin_isnan(x); }
constexpr bool signbit(floating_point auto x) { return __builtin_signbit(x); }
// Device code has no doubles for these, so a double is refused and not narrowed.
inline float ceil(same_as<float> auto x) { return __builtin_ceilf(x); }
inline float floor(same_as<float> auto x) { return __builtin_floorf(x); }
inline float rint(same_as<float> auto x) { return __builtin_rintf(x); }
inline float round(same_as<float> auto x) { return __builtin_roundf(x); }
inline float fmod(same_as<float> auto x, same_as<float> auto y) { return __builtin_fmodf(x, y); }

}  // namespace ingot_subset
}  // namespace std
