// The SIMD loops of the Fourier kernels. A vector holds complex numbers as they lie in memory.
#include "kernels/fft/loops.h"
#include "kernels/simd/begin.h"
// The header below is compiled for this instruction set, so it must follow begin.h.
#include "kernels/fft/stages.h"

namespace ingot::kernels::fft::INGOT_ISA {
namespace {

using namespace simd::INGOT_ISA;

// Returns a mask of the lanes that hold real parts.
I32 real_lanes() {
  static constexpr std::array<std::int32_t, 16> kMask{-1, 0, -1, 0, -1, 0, -1, 0,
                                                      -1, 0, -1, 0, -1, 0, -1, 0};
  return load(kMask.data());
}

F32 negate_real(F32 x) { return from_bits(bits_of(x) ^ (real_lanes() & INT32_MIN)); }
I32 negate_real(I32 x) { return (x ^ real_lanes()) - real_lanes(); }

template <F32 (*kShuffle)(F32)>
F32 shuffled(F32 x) {
  return kShuffle(x);
}
template <F32 (*kShuffle)(F32)>
I32 shuffled(I32 x) {
  return bits_of(kShuffle(from_bits(x)));
}

// The operations are those of `Complex`. An int16 has a lane of 32 bits, whose upper half is only
// made right where it counts.
template <typename T, typename Vector>
struct Pack {
  using Element = T;
  static constexpr std::uint32_t kPoints = kLanes / 2;
  static constexpr bool kIsFloat = std::is_floating_point_v<T>;

  Vector v = T{};

  static Pack load(const T* p, std::uint32_t count = kLanes) {
    return {simd::INGOT_ISA::load(p, count)};
  }
  void store(T* p, std::uint32_t count = kLanes) const {
    simd::INGOT_ISA::store(p, exact(), count);
  }
  static Pack load_reversed(const T* p) { return {shuffled<reverse_pairs>(load(p).v)}; }
  void store_reversed(T* p) const { Pack{shuffled<reverse_pairs>(v)}.store(p); }

  Pack operator+(Pack b) const { return {v + b.v}; }
  Pack operator-(Pack b) const { return {v - b.v}; }
  Pack plus_turned(Pack b) const { return {v + negate_real(shuffled<swap_pairs>(b.v))}; }
  Pack minus_turned(Pack b) const { return {v - negate_real(shuffled<swap_pairs>(b.v))}; }
  Pack conjugate() const { return {Vector(T{}) - negate_real(v)}; }

  Pack operator*(Pack w) const {
    const Vector real = shuffled<first_of_pairs>(w.v);
    const Vector imaginary = shuffled<second_of_pairs>(w.v);
    if constexpr (kIsFloat) {
      return {multiply_add(v, real, negate_real(swap_pairs(v)) * imaginary)};
    } else {
      const Vector x = exact();
      const Vector across = negate_real(multiply_short(shuffled<swap_pairs>(x), imaginary));
      return {(multiply_short(x, real) + across + (1 << 14)) >> 15};
    }
  }
  Pack scaled(T factor) const {
    if constexpr (kIsFloat) {
      return {v * factor};
    } else {
      return {(multiply_short(exact(), Vector(factor)) + (1 << 14)) >> 15};
    }
  }

  Pack half_sum(Pack b) const { return half(exact() + b.exact()); }
  Pack half_mirrored(Pack b) const { return half(negate_real(b.exact() - exact())); }

 private:
  Vector exact() const {
    if constexpr (kIsFloat) {
      return v;
    } else {
      return (v << 16) >> 16;
    }
  }
  static Pack half(Vector x) {
    if constexpr (kIsFloat) {
      return {x * 0.5F};
    } else {
      return {x >> 1};
    }
  }
};

template <typename T, typename Vector>
constexpr Passes<T> kPasses{transform<Pack<T, Vector>>, split<Pack<T, Vector>>,
                            merge<Pack<T, Vector>>};

}  // namespace

constinit const Loops kLoops{kPasses<float, F32>, kPasses<std::int16_t, I32>};

}  // namespace ingot::kernels::fft::INGOT_ISA

INGOT_SIMD_END
