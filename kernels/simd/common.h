// The vector operations whose code is the same on every instruction set. Include
// "kernels/simd/begin.h" instead of this file.
#pragma once

namespace ingot::simd::INGOT_ISA {

inline F32 select(I32 mask, F32 a, F32 b) {
  return from_bits(select(mask, bits_of(a), bits_of(b)));
}

// Loads the first `count` lanes one by one, and zeroes the rest. `count` must be less than kLanes.
// This and `store_first` are fallbacks for instruction sets that have no overload of their own.
template <typename T>
I32 load_first(const T* p, std::uint32_t count) {
  std::array<T, kLanes> lanes{};
  INGOT_UNROLL
  for (std::uint32_t i = 0; i < kLanes - 1; ++i) {
    if (i < count) lanes[i] = p[i];
  }
  return load(lanes.data());
}

template <typename T, typename Vector>
void store_first(T* p, Vector x, std::uint32_t count) {
  std::array<T, kLanes> lanes;
  store(lanes.data(), x);
  INGOT_UNROLL
  for (std::uint32_t i = 0; i < kLanes - 1; ++i) {
    if (i < count) p[i] = lanes[i];
  }
}

// This `load` and the `store` below access only the first `count` lanes, and touch no other memory.
// `count` must be at least 1, and a count of kLanes or more means the whole vector.
template <typename T>
auto load(const T* p, std::uint32_t count) {
  if (count >= kLanes) [[likely]]
    return load(p);
  return load_first(p, count);
}

template <typename T, typename Vector>
void store(T* p, Vector x, std::uint32_t count) {
  if (count >= kLanes) [[likely]]
    return store(p, x);
  store_first(p, x, count);
}

// Splits `size` elements into vectors, and calls `visit(first, count)` for each. Full vectors have
// a separate call site from the final partial one, so that their `count` is a compile-time
// constant.
template <typename Visit>
void for_each_vector(std::uint32_t size, Visit visit) {
  std::uint32_t first = 0;
  for (; first + kLanes <= size; first += kLanes) visit(first, kLanes);
  if (first < size) visit(first, size - first);
}

// Returns a mask in which only the first `count` lanes are set.
inline I32 first_lanes(std::uint32_t count) {
  static constexpr std::array<std::int32_t, 16> kNumbers{0, 1, 2,  3,  4,  5,  6,  7,
                                                         8, 9, 10, 11, 12, 13, 14, 15};
  return load(kNumbers.data()) < static_cast<std::int32_t>(count);
}

inline std::array<std::int32_t, kLanes> lanes_of(I32 x) {
  std::array<std::int32_t, kLanes> lanes;
  store(lanes.data(), x);
  return lanes;
}

inline std::array<float, kLanes> lanes_of(F32 x) {
  std::array<float, kLanes> lanes;
  store(lanes.data(), x);
  return lanes;
}

// Returns the sum of the lanes of `x`. This and `largest_lane` are templates so that an instruction
// set's own overload takes precedence.
template <typename Vector>
float sum_of_lanes(Vector x) {
  std::array<float, kLanes> lanes = lanes_of(x);
  INGOT_UNROLL
  for (std::uint32_t half = kLanes / 2; half > 0; half /= 2) {
    INGOT_UNROLL
    for (std::uint32_t i = 0; i < half; ++i) lanes[i] += lanes[i + half];
  }
  return lanes[0];
}

// Returns the sum of the lanes of `x`, which must not overflow.
template <typename Vector>
std::int32_t add_lanes(Vector x) {
  std::int32_t sum = 0;
  for (const std::int32_t lane : lanes_of(x)) sum += lane;
  return sum;
}

// Loads one finite float16 for each lane from the bytes at `p`, which is aligned for them.
template <typename Byte>
F32 load_halves(const Byte* p) {
  const I32 bits = load(reinterpret_cast<const std::int16_t*>(p));
  const I32 size = bits & 0x7FFF;
  const F32 normal = from_bits((size << 13) + (112 << 23));
  return from_bits(bits_of(select(size < 0x400, to_float(size) * 0x1p-24F, normal)) |
                   (bits & INT32_MIN));
}

// Returns the largest lane of `x`. If a lane is NaN, the result may or may not be NaN.
template <typename Vector>
float largest_lane(Vector x) {
  return std::ranges::max(lanes_of(x));
}

// Calls `visit(i)` for each i below `kCount`, passing i as a compile-time constant. Use this where
// an instruction needs a lane number as an immediate operand.
template <std::size_t kCount, typename Visit>
[[gnu::always_inline]] inline void unrolled(Visit visit) {
  [&]<std::size_t... kAt>(std::index_sequence<kAt...>) __attribute__((always_inline)) {
    (visit(std::integral_constant<std::size_t, kAt>()), ...);
  }(std::make_index_sequence<kCount>());
}

// Turns the run-time value `count`, which must be from 1 to `kMost`, into a template argument:
// calls `function.template operator()<count>()`.
template <std::uint32_t kMost, typename Function>
void with_constant(std::uint32_t count, Function function) {
  if constexpr (kMost > 1) {
    if (count < kMost) return with_constant<kMost - 1>(count, function);
  }
  function.template operator()<kMost>();
}

}  // namespace ingot::simd::INGOT_ISA
