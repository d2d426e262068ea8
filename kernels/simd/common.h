// The part of the vector vocabulary that is the same on every instruction set. Include
// "kernels/simd/begin.h" instead.
#pragma once

namespace ingot::simd::INGOT_ISA {

inline F32 select(I32 mask, F32 a, F32 b) {
  return from_bits(select(mask, bits_of(a), bits_of(b)));
}

// Lane by lane, where the instruction set has no overload of its own.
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

// Loads and stores of the first `count` lanes, at least one, which touch no other memory. A count
// of kLanes or more means all.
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

// Calls `visit(first, count)` for each vector of `size` elements. The whole vectors have a call of
// their own, in which `count` is a constant.
template <typename Visit>
void for_each_vector(std::uint32_t size, Visit visit) {
  std::uint32_t first = 0;
  for (; first + kLanes <= size; first += kLanes) visit(first, kLanes);
  if (first < size) visit(first, size - first);
}

// A mask of the first `count` lanes.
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

// These two also give way to an overload.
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

// A NaN may or may not count.
template <typename Vector>
float largest_lane(Vector x) {
  return std::ranges::max(lanes_of(x));
}

// Calls `visit(i)` for each i below kCount, as a constant. For where a lane's number is part of an
// instruction.
template <std::size_t kCount, typename Visit>
[[gnu::always_inline]] inline void unrolled(Visit visit) {
  [&]<std::size_t... kAt>(std::index_sequence<kAt...>) __attribute__((always_inline)) {
    (visit(std::integral_constant<std::size_t, kAt>()), ...);
  }(std::make_index_sequence<kCount>());
}

// Calls `function.template operator()<count>()` for a count from 1 to kMost.
template <std::uint32_t kMost, typename Function>
void with_constant(std::uint32_t count, Function function) {
  if constexpr (kMost > 1) {
    if (count < kMost) return with_constant<kMost - 1>(count, function);
  }
  function.template operator()<kMost>();
}

}  // namespace ingot::simd::INGOT_ISA
