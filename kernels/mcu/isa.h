// Selects the instruction set whose kernel variants a microcontroller's build contains. A core has
// only one such set beyond the portable code, so the compiler's flags choose it. On any other
// processor, this folder and each family's `mcu*.cpp` compile to nothing.
//
// The scalar variants suit any 32-bit core. They are C++, with assembly for a few loops on Thumb. A
// build can ask for them by defining INGOT_SCALAR, as the sanitizers' build does to test them on
// the host. RISC-V has the scalar variants too, but with int8 loops of its own for its many
// registers. None of them makes an unaligned access, which such a core may trap.
#pragma once

#include <ingot/isa.h>

#if defined(__ARM_FEATURE_MVE) && __ARM_FEATURE_MVE == 3
#define INGOT_HELIUM
#elif defined(__ARM_ARCH_PROFILE) && __ARM_ARCH_PROFILE == 'M' && defined(__ARM_FEATURE_DSP)
#define INGOT_DSP
#elif defined(__ARM_ARCH_PROFILE) && __ARM_ARCH_PROFILE == 'M' && !defined(INGOT_SCALAR)
#define INGOT_SCALAR
#elif defined(__riscv_mul) && __riscv_xlen == 32 && !defined(__riscv_32e) && \
    !defined(__linux__) && !defined(INGOT_SCALAR)
#define INGOT_RISCV
#define INGOT_SCALAR
#endif

#if defined(INGOT_HELIUM) || defined(INGOT_DSP) || defined(INGOT_SCALAR)
#define INGOT_MCU
#endif

// Marks a function whose whole body is one `asm` statement. The compiler adds no instructions to
// the function, but still manages its symbol. The assembly must not define a macro or a named
// label, because link-time optimisation may put several copies of Ingot in one assembly file, or
// put a function and its caller in different files.
#define INGOT_ASSEMBLY_FUNCTION \
  __attribute__((naked, aligned(4), no_instrument_function, no_stack_protector))

// The code around the inner loops is a large part of a step's time with Helium, whose chips have
// much flash. With DSP the flash matters more.
#if defined(INGOT_HELIUM)
#define INGOT_FLATTEN_FOR_HELIUM [[gnu::flatten]]
#else
#define INGOT_FLATTEN_FOR_HELIUM
#endif
#if defined(INGOT_DSP)
#define INGOT_SMALL_FOR_DSP [[gnu::cold]]
#else
#define INGOT_SMALL_FOR_DSP
#endif

namespace ingot::mcu {

#if defined(INGOT_HELIUM)
inline constexpr Isa kIsa = Isa::kHelium;
#elif defined(INGOT_DSP)
inline constexpr Isa kIsa = Isa::kDsp;
#elif defined(INGOT_RISCV)
inline constexpr Isa kIsa = Isa::kRiscv;
#elif defined(INGOT_SCALAR)
inline constexpr Isa kIsa = Isa::kScalar;
#else
inline constexpr Isa kIsa = Isa::kPortable;
#endif
inline constexpr bool kHasVariant = kIsa != Isa::kPortable;
// Whether the core has no SIMD instructions, and most likely no FPU.
inline constexpr bool kIsScalar = kIsa == Isa::kScalar || kIsa == Isa::kRiscv;

}  // namespace ingot::mcu
