// The matrix micro-kernels for Cortex-M cores with the DSP extension.
//
// The strip of staged rows holds the inputs as int16. For every four inputs along the depth, it has
// one word per row with inputs 0 and 2, and then one word per row with inputs 1 and 3. That matches
// the order in which `sxtb16` unpacks a word of four weights.
#include "kernels/matmul/cortex_m.h"

#include <memory>
#include <tuple>

#if defined(INGOT_DSP)

namespace ingot::kernels::matmul {
namespace {

using namespace cortex_m;
static_assert(kChunk == 16 && kStripRows == 3, "the assembly has these in its offsets");

// Multiplies the strip by successive pairs of columns. Three rows by two columns need every
// register, so this is written in assembly:
//
//   r0      the strip
//   r1      the weights
//   r2, r3  four int8 weights from each column
//   r4      two of those weights, widened to int16
//   r5-r7   two inputs from each row
//   r8-lr   the six accumulators
//
// The stack holds the strip's address, `pair_bytes`, the address of the next sums, `end`, and the
// end of the current pair's weights. The inner loop handles four inputs of each row at label 2, and
// four more at label 3.
template <std::uint32_t kRows>
INGOT_ASSEMBLY_FUNCTION void sum_pairs(const std::byte* /*strip*/, const std::int8_t* /*panels*/,
                                       std::uint32_t /*pair_bytes*/, std::int32_t* /*sums*/,
                                       const std::int32_t* /*end*/) {
  asm(R"(
    push {r4-r11, lr}
    sub sp, #20
    ldr r4, [sp, #56]
    stm sp, {r0, r2, r3, r4}
1:  ldrd r0, r2, [sp]
    add r3, r1, r2
    str r3, [sp, #16]
    .irp sum, r8, r9, r10, r11, r12, lr
      mov \sum, #0
    .endr
    tst r2, #8
    bne 3f
    .irp label, 2, 3
\label:
      ldrd r2, r3, [r1], #8
      .irp turn, 0, 8
        .if %c[rows] == 3
          ldmia r0!, {r5, r6, r7}
        .else
          ldrd r5, r6, [r0], #12
        .endif
        sxtb16 r4, r2, ror #\turn
        smlad r8, r5, r4, r8
        smlad r10, r6, r4, r10
        .if %c[rows] == 3
          smlad r12, r7, r4, r12
        .endif
        sxtb16 r4, r3, ror #\turn
        smlad r9, r5, r4, r9
        smlad r11, r6, r4, r11
        .if %c[rows] == 3
          smlad lr, r7, r4, lr
        .endif
      .endr
    .endr
    ldr r2, [sp, #16]
    cmp r1, r2
    bne 2b
    ldrd r2, r3, [sp, #8]
    strd r12, lr, [r2, #128]
    strd r10, r11, [r2, #64]
    strd r8, r9, [r2], #8
    str r2, [sp, #8]
    cmp r2, r3
    bne 1b
    add sp, #20
    pop {r4-r11, pc}
  )" ::[rows] "i"(kRows));
}

std::size_t place_of(std::uint32_t row, std::uint32_t k) {
  return (k / 4 * 2 + k % 2) * 2 * kStripRows + 2 * row + k / 2 % 2;
}

void put(std::byte* to, std::int32_t even, std::int32_t odd) {
  std::memcpy(to, &even, sizeof even);
  std::memcpy(to + 4 * kStripRows, &odd, sizeof odd);
}

}  // namespace

std::int32_t CoreProduct::staged(std::uint32_t row, std::uint32_t k) const {
  std::int16_t input = 0;
  std::memcpy(&input, strip + sizeof input * place_of(row, k), sizeof input);
  return input;
}

void CoreProduct::stage(std::uint32_t row, const Runs& shared) const {
  Runs runs = shared;
  std::byte* const all = std::assume_aligned<4>(strip);
  const std::uint32_t whole = (runs.first | runs.step) % 4 == 0 ? runs.length / 4 * 4 : 0;
  for (; runs.count > 0; --runs.count, runs.inputs += runs.input_step, runs.first += runs.step) {
    std::byte* to = all + 2 * kStripRows * runs.first + 4 * row;
    for (const std::int8_t* from = runs.inputs; from != runs.inputs + whole;
         from += 4, to += 8 * kStripRows)
      put(to, even_bytes(four_bytes(from)), odd_bytes(four_bytes(from)));
    for (std::uint32_t i = whole; i < runs.length; ++i) {
      const std::int16_t input = runs.inputs[i];  // NOLINT(bugprone-signed-char-misuse)
      std::memcpy(all + sizeof input * place_of(row, runs.first + i), &input, sizeof input);
    }
  }
}

void CoreProduct::fill(std::uint32_t row, std::int8_t padding) const {
  std::byte* to = std::assume_aligned<4>(strip) + 4 * row;
  for (std::uint32_t left = layout.padded_rows() / 4; left > 0; --left, to += 8 * kStripRows)
    put(to, in_both_halves(padding), in_both_halves(padding));
}

void CoreProduct::sum_strip(std::uint32_t rows, const std::int8_t* panels, std::uint32_t depth,
                            std::uint32_t pairs, std::int32_t* sums) const {
  const std::uint32_t pair_bytes = 2 * depth;
  rows == 3 ? sum_pairs<3>(strip, panels, pair_bytes, sums, sums + 2 * pairs)
            : sum_pairs<2>(strip, panels, pair_bytes, sums, sums + 2 * pairs);
}

// Multiplies the single row `a` by two pairs of columns at a time, so that they share the unpacking
// of the inputs. If the number of pairs is odd, the last pair is computed twice.
void CoreProduct::sum_row(const std::int8_t* a, const std::int8_t* panels, std::uint32_t pairs,
                          std::int32_t* sums) const {
  const std::size_t pair_bytes = 2 * layout.padded_rows();
  const std::int8_t* whole = a + layout.rows / 4 * 4;
  std::int32_t rest = 0;
  for (std::uint32_t i = layout.rows % 4; i-- > 0;)
    rest = rest << 8 | static_cast<std::uint8_t>(whole[i]);
  for (std::uint32_t pair = 0; pair < pairs; pair += 2, sums += 4) {
    const std::int8_t* first = panels + pair * pair_bytes;
    const std::int8_t* second = pair + 1 < pairs ? first + pair_bytes : first;
    std::array<std::int32_t, 4> own{};
    const auto add = [&](std::int32_t inputs) __attribute__((always_inline)) {
      const std::int32_t even = even_bytes(inputs);
      const std::int32_t odd = odd_bytes(inputs);
      const auto add_pair = [&](const std::int8_t*& weights, std::int32_t& left,
                                std::int32_t& right) {
        std::int32_t x = 0;
        std::int32_t y = 0;
        std::int32_t half = 0;
        asm("ldrd %[x], %[y], [%[w]], #8\n"
            "sxtb16 %[h], %[x]\n smlad %[l], %[e], %[h], %[l]\n sxtb16 %[h], %[x], ror #8\n smlad "
            "%[l], %[o], %[h], %[l]\n"
            "sxtb16 %[h], %[y]\n smlad %[r], %[e], %[h], %[r]\n sxtb16 %[h], %[y], ror #8\n smlad "
            "%[r], %[o], %[h], %[r]"
            : [x] "=&r"(x), [y] "=&r"(y), [h] "=&r"(half), [w] "+r"(weights), [l] "+r"(left),
              [r] "+r"(right)
            : [e] "r"(even), [o] "r"(odd)
            : "memory");
      };
      add_pair(first, own[0], own[1]);
      add_pair(second, own[2], own[3]);
    };
    for (const std::int8_t* inputs = a; inputs != whole; inputs += 4) add(four_bytes(inputs));
    if (layout.rows % 4 != 0) add(rest);
    std::tie(sums[0], sums[1], sums[2], sums[3]) = std::tie(own[0], own[1], own[2], own[3]);
  }
}

// This version uses the scalar FPU, whose 32 registers can hold all 16 accumulators.
void CoreSums::add(const float* inputs, std::size_t distance, const float* weights,
                   std::uint32_t count) {
  float sums[2 * kCoreFloatWidth];
#pragma GCC unroll 16
  for (std::size_t i = 0; i < sums_.size(); ++i) sums[i] = sums_[i];
  for (const float* end = inputs + count; inputs != end; ++inputs, weights += kCoreFloatWidth) {
#pragma GCC unroll 16
    for (std::size_t i = 0; i < sums_.size(); ++i) {
      float& sum = sums[i % 2 * kCoreFloatWidth + i / 2];
#if defined(__ARM_FEATURE_FMA)
      sum = __builtin_fmaf(inputs[i % 2 * distance], weights[i / 2], sum);
#else
      sum += inputs[i % 2 * distance] * weights[i / 2];
#endif
    }
  }
#pragma GCC unroll 16
  for (std::size_t i = 0; i < sums_.size(); ++i) sums_[i] = sums[i];
}

}  // namespace ingot::kernels::matmul
#endif
