// The inner loops of the int8 matrix product for Cortex-M cores with Helium. They are written in
// assembly because `vmladava` accumulates only into even-numbered registers, and GCC cannot
// allocate enough of those. Each is tail-predicated, so it reads nothing past the end of a row.
#include "kernels/matmul/mcu.h"
#include "kernels/mcu/lanes.h"

#if defined(INGOT_HELIUM)
namespace ingot::kernels::matmul {
namespace {

static_assert(mcu::kChunk == 16, "the assembly has this in its offsets");

// Multiplies `kRows` rows by successive pairs of columns, until the sums reach `end`:
//
//   r0, r2, r4, r6, r8, r10  the accumulators
//   r1                       the weights
//   r3, r5, r7               the rows, whose starts are on the stack
//   r9                       the depth
//   r11, r12                 the address of the next sums, and `end`
template <std::uint32_t kRows>
INGOT_ASSEMBLY_FUNCTION void sum_pairs(const std::int8_t* /*a*/, const std::int8_t* /*weights*/,
                                       std::uint32_t /*depth*/, std::size_t /*stride*/,
                                       std::int32_t* /*sums*/, const std::int32_t* /*end*/) {
  asm(R"(
    push {r4-r11, lr}
    ldrd r11, r12, [sp, #36]
    mov r9, r2
    add r5, r0, r3
    add r7, r5, r3
    push {r0, r5, r7}
1:  ldm sp, {r3, r5, r7}
    clrm {r0, r2, r4, r6, r8, r10}
    dlstp.8 lr, r9
2:  vldrb.8 q0, [r1], #16
    vldrb.8 q2, [r3], #16
    vmladava.s8 r0, q2, q0
    vldrb.8 q1, [r1], #16
    vmladava.s8 r2, q2, q1
    vldrb.8 q2, [r5], #16
    vmladava.s8 r4, q2, q0
    .if %c[rows] == 3
      vldrb.8 q3, [r7], #16
    .endif
    vmladava.s8 r6, q2, q1
    .if %c[rows] == 3
      vmladava.s8 r8, q3, q0
      vmladava.s8 r10, q3, q1
    .endif
    letp lr, 2b
    .if %c[rows] == 3
      strd r8, r10, [r11, #128]
    .endif
    strd r4, r6, [r11, #64]
    strd r0, r2, [r11], #8
    cmp r11, r12
    blo 1b
    add sp, #12
    pop {r4-r11, pc}
  )" ::[rows] "i"(kRows));
}

// Multiplies one row by two pairs of columns at a time, and then by the one or two that are left:
//
//   r0, r5           the row's start, and the next inputs
//   r1, r7           the weights of the two pairs, which start r9 bytes apart
//   r2               the depth
//   r3, r12          the address of the next sums, and `end` less two columns
//   r4, r6, r8, r10  the accumulators
INGOT_ASSEMBLY_FUNCTION void sum_row(const std::int8_t* /*a*/, const std::int8_t* /*weights*/,
                                     std::uint32_t /*depth*/, std::int32_t* /*sums*/,
                                     const std::int32_t* /*end*/) {
  asm(R"(
    push {r4-r10, lr}
    ldr r12, [sp, #32]
    add r9, r2, #15
    bic r9, #15
    sub r12, #8
    cmp r3, r12
    bhs 3f
1:  mov r5, r0
    add r7, r1, r9, lsl #1
    clrm {r4, r6, r8, r10}
    dlstp.8 lr, r2
2:  vldrb.8 q0, [r5], #16
    vldrb.8 q1, [r1], #16
    vmladava.s8 r4, q0, q1
    vldrb.8 q2, [r1], #16
    vmladava.s8 r6, q0, q2
    vldrb.8 q1, [r7], #16
    vmladava.s8 r8, q0, q1
    vldrb.8 q2, [r7], #16
    vmladava.s8 r10, q0, q2
    letp lr, 2b
    mov r1, r7
    stmia r3!, {r4, r6, r8, r10}
    cmp r3, r12
    blo 1b
3:  add r12, #8
    cmp r3, r12
    bhs 5f
    clrm {r4, r6}
    sub r12, r3
    cmp r12, #4
    bne 7f
    dlstp.8 lr, r2
6:  vldrb.8 q0, [r0], #16
    vldrb.8 q1, [r1], #32
    vmladava.s8 r4, q0, q1
    letp lr, 6b
    b 8f
7:  dlstp.8 lr, r2
4:  vldrb.8 q0, [r0], #16
    vldrb.8 q1, [r1], #16
    vmladava.s8 r4, q0, q1
    vldrb.8 q2, [r1], #16
    vmladava.s8 r6, q0, q2
    letp lr, 4b
8:  strd r4, r6, [r3]
5:  pop {r4-r10, pc}
  )");
}

}  // namespace

void sum_block(const McuRows& a, std::uint32_t depth, const std::int8_t* weights,
               const mcu::Sums& sums) {
  const std::int8_t* row = a.first;
  std::int32_t* values = sums.values;
  std::uint32_t left = a.count;
  for (; left >= 3; left -= 3, row += 3 * a.stride, values += 3 * mcu::kChunk)
    sum_pairs<3>(row, weights, depth, a.stride, values, values + sums.channels);
  if (left == 2) sum_pairs<2>(row, weights, depth, a.stride, values, values + sums.channels);
  if (left == 1) sum_row(row, weights, depth, values, values + sums.channels);
}

std::int32_t sum_inputs(const McuRows& a, std::uint32_t row, std::uint32_t depth) {
  const std::int8_t* inputs = a.first + row * a.stride;
  std::int32_t sum = 0;
  asm("dlstp.8 lr, %[depth]\n"
      "1: vldrb.8 q0, [%[inputs]], #16\n"
      "vaddva.s8 %[sum], q0\n"
      "letp lr, 1b"
      : [inputs] "+r"(inputs), [sum] "+Te"(sum)
      : [depth] "r"(depth)
      : "lr", "q0", "memory");
  return sum;
}

}  // namespace ingot::kernels::matmul
#endif
