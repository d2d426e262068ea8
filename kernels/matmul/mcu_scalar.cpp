// The inner loops of the int8 matrix product for a core with no SIMD instructions. One row is
// multiplied by four contiguous columns at a time, with the four sums and all pointers in
// registers.
#include "kernels/matmul/mcu.h"

#if defined(INGOT_SCALAR) && !defined(INGOT_RISCV)
namespace ingot::kernels::matmul {
namespace {

// The sums are unsigned so that they wrap on overflow.
std::uint32_t product_of(std::int32_t x, std::int32_t w) {
  return static_cast<std::uint32_t>(x * w);
}

#if defined(__thumb__) && !defined(__thumb2__)

// Computes the sums from `sums` to `end`, four at a time. A Cortex-M0 has only eight registers that
// can load and multiply, and GCC would not use the others for the sums:
//
//   r0              the end of the row
//   r1-r4           the ends of the four columns
//   r5              the index, which counts up to zero
//   r6, r7          an input and a weight
//   r8, r9, ip, lr  the sums
//
// The stack holds `depth` at 8, `sums` at 12 and `end` at 36.
INGOT_ASSEMBLY_FUNCTION void sum_fours(const std::int8_t* /*a*/, const std::int8_t* /*weights*/,
                                       std::uint32_t /*depth*/, std::int32_t* /*sums*/,
                                       const std::int32_t* /*end*/) {
  asm(R"(
    .syntax unified
    push {r2-r7, lr}
    mov r4, r8
    mov r5, r9
    push {r4, r5}
    adds r0, r0, r2
    movs r4, r1
1:  ldr r5, [sp, #8]
    adds r1, r4, r5
    adds r2, r1, r5
    adds r3, r2, r5
    adds r4, r3, r5
    movs r6, #0
    .irp sum, r8, r9, ip, lr
      mov \sum, r6
    .endr
    negs r5, r5
    lsrs r6, r5, #1
    bcs 3f
    .irp label, 2, 3
\label:
      ldrsb r6, [r0, r5]
      ldrsb r7, [r1, r5]
      muls r7, r6, r7
      add r8, r7
      ldrsb r7, [r2, r5]
      muls r7, r6, r7
      add r9, r7
      ldrsb r7, [r3, r5]
      muls r7, r6, r7
      add ip, r7
      ldrsb r7, [r4, r5]
      muls r7, r6, r7
      add lr, r7
      adds r5, #1
    .endr
    bne 2b
    mov r1, r8
    mov r2, r9
    mov r3, ip
    mov r6, lr
    ldr r5, [sp, #12]
    stmia r5!, {r1, r2, r3, r6}
    str r5, [sp, #12]
    ldr r6, [sp, #36]
    cmp r5, r6
    bne 1b
    pop {r4, r5}
    mov r8, r4
    mov r9, r5
    pop {r2-r7, pc}
  )");
}

#else

void sum_fours(const std::int8_t* a, const std::int8_t* weights, std::uint32_t depth,
               std::int32_t* sums, const std::int32_t* end) {
  for (const std::size_t step = depth; sums != end; sums += 4, weights += 4 * step) {
    std::array<std::uint32_t, 4> own{};
    for (std::size_t k = 0; k != step; ++k) {
#pragma GCC unroll 4
      for (std::size_t i = 0; i < 4; ++i) own[i] += product_of(a[k], weights[i * step + k]);
    }
#pragma GCC unroll 4
    for (std::size_t i = 0; i < 4; ++i) sums[i] = static_cast<std::int32_t>(own[i]);
  }
}

#endif

[[gnu::noinline]] std::int32_t sum_one(const std::int8_t* a, const std::int8_t* weights,
                                       std::size_t depth) {
  std::uint32_t sum = 0;
#if defined(__thumb__) && !defined(__thumb2__)
  // The index counts up to zero. An odd depth enters the loop half-way.
  std::int32_t x = 0;
  std::int32_t w = 0;
  std::size_t index = -depth;
  asm(R"(
      .syntax unified
      lsrs %[x], %[index], #1
      bcs 2f
      .irp label, 1, 2
\label:
        ldrsb %[x], [%[a], %[index]]
        ldrsb %[w], [%[weights], %[index]]
        muls %[x], %[w], %[x]
        add %[sum], %[x]
        adds %[index], #1
      .endr
      bne 1b
  )"
      : [sum] "+&r"(sum), [index] "+&l"(index), [x] "=&l"(x), [w] "=&l"(w)
      : [a] "l"(a + depth), [weights] "l"(weights + depth)
      : "cc", "memory");
#else
  for (std::size_t k = 0; k != depth; ++k) sum += product_of(a[k], weights[k]);
#endif
  return static_cast<std::int32_t>(sum);
}

}  // namespace

void sum_block(const McuRows& a, std::uint32_t depth, const std::int8_t* weights,
               const mcu::Sums& sums) {
  const std::size_t fours = sums.channels & ~3U;
  if (fours != 0) sum_fours(a.first, weights, depth, sums.values, sums.values + fours);
  for (std::size_t n = fours; n != sums.channels; ++n)
    sums.values[n] = sum_one(a.first, weights + n * depth, depth);
}

std::int32_t sum_inputs(const McuRows& a, std::uint32_t /*row*/, std::uint32_t depth) {
  std::uint32_t sum = 0;
  while (depth != 0) sum += product_of(a.first[--depth], 1);
  return static_cast<std::int32_t>(sum);
}

}  // namespace ingot::kernels::matmul
#endif
