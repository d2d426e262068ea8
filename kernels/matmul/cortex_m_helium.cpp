// The matrix micro-kernels for Cortex-M cores with Helium.
//
// The strip of staged rows holds them one after another, each padded to a multiple of 16 bytes. The
// padding may hold any values, because it is multiplied by weights of zero.
#include "kernels/matmul/cortex_m.h"

#if defined(INGOT_HELIUM)

namespace ingot::kernels::matmul {
namespace {

using namespace cortex_m;
static_assert(kChunk == 16 && kStripRows == 3, "the assembly has these in its offsets");

// Multiplies the strip by successive pairs of columns. This is written in assembly because
// `vmladava` accumulates only into even-numbered registers, and GCC cannot allocate six of them:
//
//   r0, r2, r4, r6, r8, r10  the accumulators
//   r1                       the weights
//   r3, r5, r7               the three rows
//   r9                       the depth
//   r11, r12                 the address of the next sums, and `end`
template <std::uint32_t kRows>
INGOT_ASSEMBLY_FUNCTION void sum_pairs(const std::int8_t* /*strip*/, const std::int8_t* /*panels*/,
                                       std::uint32_t /*depth*/, std::int32_t* /*sums*/,
                                       const std::int32_t* /*end*/) {
  asm(R"(
    push {r4-r11, lr}
    ldr r12, [sp, #36]
    mov r11, r3
    mov r9, r2
    mov r3, r0
1:  add r5, r3, r9
    .if %c[rows] == 3
      add r7, r5, r9
    .endif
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
    sub r3, r9
    .if %c[rows] == 3
      strd r8, r10, [r11, #128]
    .endif
    strd r4, r6, [r11, #64]
    strd r0, r2, [r11], #8
    cmp r11, r12
    bne 1b
    pop {r4-r11, pc}
  )" ::[rows] "i"(kRows));
}

}  // namespace

std::int32_t CoreProduct::staged(std::uint32_t row, std::uint32_t k) const {
  return static_cast<std::int8_t>(strip[row * layout.padded_rows() + k]);
}

void CoreProduct::stage(std::uint32_t row, const Runs& shared) const {
  Runs runs = shared;
  std::byte* to = strip + row * kHeliumInt8.layout(layout.rows).padded_rows() + runs.first;
  for (; runs.count > 0; --runs.count, runs.inputs += runs.input_step, to += runs.step)
    copy(to, reinterpret_cast<const std::byte*>(runs.inputs), runs.length);
}

void CoreProduct::fill(std::uint32_t row, std::int8_t padding) const {
  const std::uint32_t depth = kHeliumInt8.layout(layout.rows).padded_rows();
  auto* to = reinterpret_cast<std::int8_t*>(strip + row * depth);
  for (std::uint32_t left = depth / 16; left > 0; --left, to += 16)
    vstrbq_s8(to, vdupq_n_s8(padding));
}

void CoreProduct::sum_strip(std::uint32_t rows, const std::int8_t* panels, std::uint32_t depth,
                            std::uint32_t pairs, std::int32_t* sums) const {
  const auto* inputs = reinterpret_cast<const std::int8_t*>(strip);
  rows == 3 ? sum_pairs<3>(inputs, panels, depth, sums, sums + 2 * pairs)
            : sum_pairs<2>(inputs, panels, depth, sums, sums + 2 * pairs);
}

// The loop is tail-predicated, so its last vector load does not read past the end of the row `a`.
void CoreProduct::sum_row(const std::int8_t* a, const std::int8_t* panels, std::uint32_t pairs,
                          std::int32_t* sums) const {
  for (const std::uint32_t depth = layout.rows; pairs > 0; --pairs, sums += 2) {
    const std::int8_t* inputs = a;
    std::int32_t first = 0;
    std::int32_t second = 0;
    asm("dlstp.8 lr, %[depth]\n"
        "1: vldrb.8 q0, [%[a]], #16\n"
        "vldrb.8 q1, [%[b]], #16\n"
        "vmladava.s8 %[first], q0, q1\n"
        "vldrb.8 q1, [%[b]], #16\n"
        "vmladava.s8 %[second], q0, q1\n"
        "letp lr, 1b"
        : [a] "+r"(inputs), [b] "+r"(panels), [first] "+Te"(first), [second] "+Te"(second)
        : [depth] "r"(depth)
        : "lr", "q0", "q1", "memory");
    sums[0] = first;
    sums[1] = second;
  }
}

void CoreSums::add(const float* inputs, std::size_t distance, const float* weights,
                   std::uint32_t count) {
  float32x4_t sums[4];
#pragma GCC unroll 4
  for (std::size_t i = 0; i < 4; ++i) sums[i] = vldrwq_f32(&sums_[4 * i]);
  for (; count > 0; --count, ++inputs, weights += kCoreFloatWidth) {
#pragma GCC unroll 4
    for (std::size_t i = 0; i < 4; ++i)
      sums[i] = vfmaq_n_f32(sums[i], vldrwq_f32(weights + i % 2 * 4), inputs[i / 2 * distance]);
  }
#pragma GCC unroll 4
  for (std::size_t i = 0; i < 4; ++i) vstrwq_f32(&sums_[4 * i], sums[i]);
}

}  // namespace ingot::kernels::matmul
#endif
