// One complex number in float32, Q15 or Q31, with the arithmetic that defines the Fourier kernels.
// It is also the model of a pack: the few complex numbers that an instruction set works on at once.
#pragma once

#include <cstdint>
#include <limits>
#include <type_traits>

namespace ingot::kernels::fft {

template <typename T>
struct Complex {
  using Element = T;
  static constexpr std::uint32_t kPoints = 1;
  // NOLINTNEXTLINE(bugprone-dynamic-static-initializers): it is a constant.
  static constexpr bool kIsFloat = std::is_floating_point_v<T>;
  // Holds a sum or a product of two elements. Integers wrap when they are narrowed again.
  using Wide = std::conditional_t<kIsFloat, T,
                                  std::conditional_t<sizeof(T) == 2, std::int32_t, std::int64_t>>;

  T real;
  T imaginary;

  // These two touch only the first `count` elements, of which there is at least one. The others
  // load as zero.
  static Complex load(const T* p, std::uint32_t count = 2) {
    return {p[0], count > 1 ? p[1] : T{}};
  }
  void store(T* p, std::uint32_t /*count*/ = 2) const {
    p[0] = real;
    p[1] = imaginary;
  }
  // These two take the points of a whole pack in reverse order.
  static Complex load_reversed(const T* p) { return load(p); }
  void store_reversed(T* p) const { store(p); }

  Complex operator+(Complex b) const {
    return of(Wide{real} + b.real, Wide{imaginary} + b.imaginary);
  }
  Complex operator-(Complex b) const {
    return of(Wide{real} - b.real, Wide{imaginary} - b.imaginary);
  }
  // These return this number plus or minus i times `b`.
  Complex plus_turned(Complex b) const {
    return of(Wide{real} - b.imaginary, Wide{imaginary} + b.real);
  }
  Complex minus_turned(Complex b) const {
    return of(Wide{real} + b.imaginary, Wide{imaginary} - b.real);
  }
  Complex conjugate() const { return of(real, -Wide{imaginary}); }

  Complex operator*(Complex w) const {
    return {rounded(Wide{real} * w.real, -(Wide{imaginary} * w.imaginary)),
            rounded(Wide{real} * w.imaginary, Wide{imaginary} * w.real)};
  }
  Complex scaled(T factor) const {
    if constexpr (kIsFloat) return of(real * factor, imaginary * factor);
    return {rounded(Wide{real} * factor, 0), rounded(Wide{imaginary} * factor, 0)};
  }

  // These return half of the sum with `b`, and half of the conjugate of the difference. Integers
  // are rounded down, and cannot overflow.
  Complex half_sum(Complex b) const {
    return halves(Wide{real} + b.real, Wide{imaginary} + b.imaginary);
  }
  Complex half_mirrored(Complex b) const {
    return halves(Wide{real} - b.real, Wide{b.imaginary} - imaginary);
  }

 private:
  static Complex of(Wide x, Wide y) { return {static_cast<T>(x), static_cast<T>(y)}; }
  static Complex halves(Wide x, Wide y) {
    if constexpr (kIsFloat) {
      return {x / 2, y / 2};
    } else {
      return of(x >> 1, y >> 1);
    }
  }
  // Returns the sum of two products as an element, with halves rounded up.
  static T rounded(Wide a, Wide b) {
    if constexpr (kIsFloat) {
      return a + b;
    } else {
      using Bits = std::make_unsigned_t<Wide>;
      constexpr int kFraction = std::numeric_limits<T>::digits;
      const Bits sum = static_cast<Bits>(a) + static_cast<Bits>(b) + (Bits{1} << (kFraction - 1));
      return static_cast<T>(sum >> kFraction);
    }
  }
};

}  // namespace ingot::kernels::fft
