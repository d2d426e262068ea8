// The dot products of int16 patches with int8 filters, on a microcontroller.
#include "kernels/int16/loops.h"

#if defined(INGOT_MCU)
namespace ingot::kernels::int16 {
namespace {

// `dot_one_row` multiplies a patch by the filters `first` and `second`, and writes two sums.
// `dot_three_rows` does the same for three patches that are `stride` bytes apart. With DSP it has
// registers for only the first filter.
static_assert(kStripRows == 3);

#if defined(INGOT_HELIUM)

static_assert(kBlockColumns == 16);
constexpr std::uint32_t kColumnsOfThreeRows = 2;

INGOT_ASSEMBLY_FUNCTION void dot_one_row(const std::int16_t* /*patch*/, std::uint32_t /*terms*/,
                                         const std::int8_t* /*first*/,
                                         const std::int8_t* /*second*/, std::int32_t* /*sums*/) {
  asm(R"(
    push {r4, lr}
    movs r4, #0
    mov r12, #0
    dlstp.16 lr, r1
1:  vldrh.16 q0, [r0], #16
    vldrb.s16 q1, [r2], #8
    vmladava.s16 r4, q0, q1
    vldrb.s16 q1, [r3], #8
    vmladava.s16 r12, q0, q1
    letp lr, 1b
    ldr r0, [sp, #8]
    strd r4, r12, [r0]
    pop {r4, pc}
  )");
}

// Helium accumulates only in even registers, and widens only through the first eight.
INGOT_ASSEMBLY_FUNCTION void dot_three_rows(const std::int16_t* /*patch*/, std::uint32_t /*terms*/,
                                            const std::int8_t* /*first*/,
                                            const std::int8_t* /*second*/, std::int32_t* /*sums*/,
                                            std::size_t /*stride*/) {
  asm(R"(
    push {r4-r10, lr}
    ldr r9, [sp, #36]
    mov r5, r0
    add r7, r5, r9
    add r9, r7
    .irp sum, r0, r4, r6, r8, r10, r12
      mov \sum, #0
    .endr
    dlstp.16 lr, r1
1:  vldrb.s16 q0, [r2], #8
    vldrh.16 q2, [r5], #16
    vmladava.s16 r0, q2, q0
    vldrb.s16 q1, [r3], #8
    vmladava.s16 r4, q2, q1
    vldrh.16 q3, [r7], #16
    vmladava.s16 r6, q3, q0
    vldrh.16 q2, [r9], #16
    vmladava.s16 r8, q3, q1
    vmladava.s16 r10, q2, q0
    vmladava.s16 r12, q2, q1
    letp lr, 1b
    ldr r1, [sp, #32]
    strd r0, r4, [r1]
    strd r6, r8, [r1, #64]
    strd r10, r12, [r1, #128]
    pop {r4-r10, pc}
  )");
}

#elif defined(INGOT_DSP)

static_assert(kBlockColumns == 16);
constexpr std::uint32_t kColumnsOfThreeRows = 1;

// In both loops r4 and r5 hold the even and the odd weights, and r6 and r7 those inputs.
INGOT_ASSEMBLY_FUNCTION void dot_one_row(const std::int16_t* /*patch*/, std::uint32_t /*terms*/,
                                         const std::int8_t* /*first*/,
                                         const std::int8_t* /*second*/, std::int32_t* /*sums*/) {
  asm(R"(
    push {r4-r7, lr}
    add r1, r2
    mov r12, #0
    mov lr, #0
1:  .rept 4
      ldmia r0!, {r6, r7}
      ldr r4, [r2], #4
      sxtb16 r5, r4, ror #8
      sxtb16 r4, r4
      smlad r12, r6, r4, r12
      smlad r12, r7, r5, r12
      ldr r4, [r3], #4
      sxtb16 r5, r4, ror #8
      sxtb16 r4, r4
      smlad lr, r6, r4, lr
      smlad lr, r7, r5, lr
    .endr
    cmp r2, r1
    blo 1b
    ldr r0, [sp, #20]
    strd r12, lr, [r0]
    pop {r4-r7, pc}
  )");
}

INGOT_ASSEMBLY_FUNCTION void dot_three_rows(const std::int16_t* /*patch*/, std::uint32_t /*terms*/,
                                            const std::int8_t* /*first*/,
                                            const std::int8_t* /*second*/, std::int32_t* /*sums*/,
                                            std::size_t /*stride*/) {
  asm(R"(
    push {r4-r9, lr}
    ldr r12, [sp, #32]
    add r1, r2
    add r3, r0, r12
    add r12, r3
    .irp sum, r8, r9, lr
      mov \sum, #0
    .endr
1:  .rept 2
      ldr r4, [r2], #4
      ldmia r0!, {r6, r7}
      sxtb16 r5, r4, ror #8
      sxtb16 r4, r4
      smlad r8, r6, r4, r8
      smlad r8, r7, r5, r8
      ldmia r3!, {r6, r7}
      smlad r9, r6, r4, r9
      smlad r9, r7, r5, r9
      ldmia r12!, {r6, r7}
      smlad lr, r6, r4, lr
      smlad lr, r7, r5, lr
    .endr
    cmp r2, r1
    blo 1b
    ldr r0, [sp, #28]
    str r8, [r0]
    str r9, [r0, #64]
    str lr, [r0, #128]
    pop {r4-r9, pc}
  )");
}

#else

[[gnu::noinline]] std::int32_t dot(const std::int16_t* x, std::uint32_t terms,
                                   const std::int8_t* w) {
  std::uint32_t sum = 0;
  for (const std::int8_t* const end = w + terms; w < end; x += 8, w += 8) {
#pragma GCC unroll 8
    for (std::size_t i = 0; i < 8; ++i) {
      sum += static_cast<std::uint32_t>(x[i] * w[i]);
      asm("" : "+r"(sum));  // Stops GCC from computing all products first and spilling them.
    }
  }
  return static_cast<std::int32_t>(sum);
}

#endif

}  // namespace

void find_dots_on_mcu(const Dots& shared) {
  const Dots d = shared;
#if defined(INGOT_SCALAR)
  for (std::size_t row = 0; row != d.rows; ++row) {
    for (std::size_t n = 0; n != d.columns; ++n) {
      d.sums[row * kBlockColumns + n] =
          dot(d.patches + row * d.patch_stride, d.terms, d.weights + n * d.weight_stride);
    }
  }
#else
  // A last filter with no partner is computed twice.
  const std::int8_t* const last = d.weights + (d.columns - 1) * d.weight_stride;
  const auto for_each_filter = [&](std::uint32_t step, std::int32_t* sums, auto dot) {
    for (const std::int8_t* w = d.weights; w <= last; w += step * d.weight_stride, sums += step)
      dot(w, std::min(w + d.weight_stride, last), sums);
  };
  if (d.rows == kStripRows) {
    return for_each_filter(kColumnsOfThreeRows, d.sums, [&](auto... operands) {
      dot_three_rows(d.patches, d.terms, operands..., 2 * d.patch_stride);
    });
  }
  for (std::size_t row = 0; row != d.rows; ++row) {
    for_each_filter(2, d.sums + row * kBlockColumns, [&](auto... operands) {
      dot_one_row(d.patches + row * d.patch_stride, d.terms, operands...);
    });
  }
#endif
}

#if defined(INGOT_DSP)
void swap_middles(std::int16_t* patch, std::uint32_t count) {
  for (const std::int16_t* const end = patch + count; patch < end;) {
    std::int32_t first = 0;
    std::int32_t second = 0;
    std::int32_t even = 0;
    asm volatile(
        "ldrd %0, %1, [%3]\n pkhbt %2, %0, %1, lsl #16\n pkhtb %1, %1, %0, asr #16\n"
        "strd %2, %1, [%3], #8"
        : "=&r"(first), "=&r"(second), "=&r"(even), "+r"(patch)::"memory");
  }
}
#endif

}  // namespace ingot::kernels::int16
#endif
