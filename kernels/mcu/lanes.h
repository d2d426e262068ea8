// `Ints` holds the int32 values that a microcontroller works on at once: four with Helium, and
// otherwise one. A loop that is written over it serves every core. Nothing here branches on a
// value, so the time that such a loop takes does not depend on its data.
#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>

#include "kernels/mcu/isa.h"

#if defined(INGOT_HELIUM)
#include <arm_mve.h>
#endif

namespace ingot::mcu {

#if defined(INGOT_HELIUM)

using Ints = int32x4_t;
inline constexpr std::uint32_t kLanes = 4;

inline Ints spread(std::int32_t x) { return vdupq_n_s32(x); }
inline Ints add_wrapping(Ints a, Ints b) { return vaddq_s32(a, b); }
inline Ints plus(Ints a, std::int32_t b) { return vaddq_n_s32(a, b); }
inline Ints larger(Ints a, Ints b) { return vmaxq_s32(a, b); }
inline Ints smaller(Ints a, Ints b) { return vminq_s32(a, b); }
inline std::int32_t largest_lane(Ints x) { return vmaxvq_s32(INT32_MIN, x); }
inline Ints look_up(const std::int32_t* table, Ints indices) {
  return vldrwq_gather_shifted_offset_s32(table, vreinterpretq_u32_s32(indices));
}

// Loads and stores all the lanes of a vector. Narrow elements are widened or truncated.
struct AllLanes {
  static Ints load(const std::int8_t* p) { return vldrbq_s32(p); }
  static Ints load(const std::int16_t* p) { return vldrhq_s32(p); }
  static Ints load(const std::int32_t* p) { return vldrwq_s32(p); }
  static void store(std::int8_t* p, Ints x) { vstrbq_s32(p, x); }
  static void store(std::int16_t* p, Ints x) { vstrhq_s32(p, x); }
  static void store(std::int32_t* p, Ints x) { vstrwq_s32(p, x); }
  // Returns `x` in the lanes that are in use, and `others` in the rest.
  static Ints keep(Ints x, Ints /*others*/) { return x; }
};

// The same for only the first lanes. The others load as zero.
struct FirstLanes {
  Ints load(const std::int8_t* p) const { return vldrbq_z_s32(p, mask); }
  Ints load(const std::int16_t* p) const { return vldrhq_z_s32(p, mask); }
  Ints load(const std::int32_t* p) const { return vldrwq_z_s32(p, mask); }
  void store(std::int8_t* p, Ints x) const { vstrbq_p_s32(p, x, mask); }
  void store(std::int16_t* p, Ints x) const { vstrhq_p_s32(p, x, mask); }
  void store(std::int32_t* p, Ints x) const { vstrwq_p_s32(p, x, mask); }
  Ints keep(Ints x, Ints others) const { return vpselq_s32(x, others, mask); }

  mve_pred16_t mask;
};

// Calls `visit(lanes)` for each vector of `count` elements, which must not be zero. `lanes` loads
// and stores that vector.
template <typename Visit>
[[gnu::always_inline]] inline void for_each_vector(std::uint32_t count, Visit visit) {
  for (std::uint32_t left = count / kLanes; left > 0; --left) visit(AllLanes());
  if (count % kLanes != 0) visit(FirstLanes{vctp32q(count % kLanes)});
}

#else

using Ints = std::int32_t;
inline constexpr std::uint32_t kLanes = 1;

inline Ints spread(std::int32_t x) { return x; }
inline Ints add_wrapping(Ints a, Ints b) {
  return static_cast<Ints>(static_cast<std::uint32_t>(a) + static_cast<std::uint32_t>(b));
}
inline Ints plus(Ints a, std::int32_t b) { return a + b; }
#if defined(__thumb2__) || defined(__riscv_zbb)
inline Ints larger(Ints a, Ints b) { return std::max(a, b); }
inline Ints smaller(Ints a, Ints b) { return std::min(a, b); }
#else
// A core with no conditional instructions would branch for `std::max`. `a - b` must not overflow.
inline Ints larger(Ints a, Ints b) { return a - ((a - b) & ((a - b) >> 31)); }
inline Ints smaller(Ints a, Ints b) { return b + ((a - b) & ((a - b) >> 31)); }
#endif
inline std::int32_t largest_lane(Ints x) { return x; }
inline Ints look_up(const std::int32_t* table, Ints index) { return table[index]; }

struct AllLanes {
  template <typename T>
  static Ints load(const T* p) {
    return *p;  // NOLINT(bugprone-signed-char-misuse)
  }
  template <typename T>
  static void store(T* p, Ints x) {
    *p = static_cast<T>(x);
  }
  static Ints keep(Ints x, Ints /*others*/) { return x; }
};

template <typename Visit>
[[gnu::always_inline]] inline void for_each_vector(std::uint32_t count, Visit visit) {
  do {
    visit(AllLanes());
  } while (--count != 0);
}

#endif

// These load or store a vector, and move `p` past it.
template <typename T>
[[gnu::always_inline]] inline Ints take(auto lanes, const T*& p) {
  const Ints x = lanes.load(p);
  p += kLanes;
  return x;
}
template <typename T>
[[gnu::always_inline]] inline void put(auto lanes, T*& p, Ints x) {
  lanes.store(p, x);
  p += kLanes;
}
#if defined(INGOT_HELIUM)
// GCC would not let a widening load or a narrowing store move its pointer. These do not tell it
// that they access memory, so a function must not also access those bytes in C++.
inline Ints take(AllLanes /*lanes*/, const std::int8_t*& p) {
  Ints x;
  asm volatile("vldrb.s32 %q0, [%1], #4" : "=w"(x), "+l"(p));
  return x;
}
inline void put(AllLanes /*lanes*/, std::int8_t*& p, Ints x) {
  asm volatile("vstrb.32 %q1, [%0], #4" : "+l"(p) : "w"(x));
}
#endif

inline Ints clamp(Ints x, Ints low, Ints high) { return smaller(larger(x, low), high); }

}  // namespace ingot::mcu
