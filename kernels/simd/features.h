// The processor features that kernel variants can require, as a set of bits.
#pragma once

#include <ingot/isa.h>

#include <cstdint>

namespace ingot {

using Features = std::uint32_t;

namespace feature {
inline constexpr Features kSse2 = 1 << 0;
inline constexpr Features kAvx2 = 1 << 1;    // AVX2 with FMA and F16C.
inline constexpr Features kAvx512 = 1 << 2;  // AVX-512 F, BW, DQ and VL.
inline constexpr Features kNeon = 1 << 3;
inline constexpr Features kNeonDot = 1 << 4;
inline constexpr Features kNeonI8mm = 1 << 5;
inline constexpr Features kDsp = 1 << 6;
inline constexpr Features kHelium = 1 << 7;
inline constexpr Features kScalar = 1 << 8;
inline constexpr Features kMcu = 1 << 9;  // Any of the three above.
// RISC-V's 31 registers and its `mulh`. It comes with `kScalar`.
inline constexpr Features kRiscv = 1 << 10;
}  // namespace feature

// Returns the set of features that `isa` provides. A core with Helium also has the DSP
// instructions, but a Helium build contains no DSP variants, so the set for Helium leaves out
// `kDsp`.
constexpr Features features_of(Isa isa) {
  using namespace feature;
  switch (isa) {
    case Isa::kPortable: return 0;
    case Isa::kSse: return kSse2;
    case Isa::kAvx2: return kSse2 | kAvx2;
    case Isa::kAvx512: return kSse2 | kAvx2 | kAvx512;
    case Isa::kNeon: return kNeon;
    case Isa::kNeonDot: return kNeon | kNeonDot;
    case Isa::kNeonI8mm: return kNeon | kNeonDot | kNeonI8mm;
    case Isa::kDsp: return kMcu | kDsp;
    case Isa::kHelium: return kMcu | kHelium;
    case Isa::kScalar: return kMcu | kScalar;
    case Isa::kRiscv: return kMcu | kScalar | kRiscv;
  }
  return 0;
}

}  // namespace ingot
