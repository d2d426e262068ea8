// Multiplies by int4 weights in place, on a Cortex-M with the DSP extension.
//
// A word holds four weights of one column in its low nibbles, and four of the next column in its
// high ones. A shift and two masks make those two words of int8 that are 16 times too large. The
// loops are then those of kernels/matmul/mcu_dsp.cpp, and their sums are divided by 16.
#include "kernels/coded/loops.h"
#include "kernels/conv/mcu.h"
#include "kernels/entry/requantize_params.h"
#include "kernels/mcu/dsp.h"

#if defined(INGOT_DSP)
namespace ingot::kernels::coded {
namespace {

// Multiplies the strip by successive pairs of columns, until the sums reach `end`:
//
//   r0, r1  the strip and the weights
//   r2, r3  four weights from each column
//   r4      two of those weights, widened to int16
//   r5-r7   two inputs from each row
//   r8-lr   the six accumulators, row by row
//
// The stack holds `strip`, `strip_end` and `sums`, and at 48 `end` and `skipped`. The loop has four
// groups of 82 bytes, and is entered `skipped` groups from its start.
INGOT_ASSEMBLY_FUNCTION void sum_nibble_pairs(const std::byte* /*strip*/,
                                              const std::int8_t* /*weights*/,
                                              const std::byte* /*strip_end*/,
                                              std::int32_t* /*sums*/, const std::int32_t* /*end*/,
                                              std::uint32_t /*skipped*/) {
  asm(R"(
    push {r0, r2-r11, lr}
    ldr r4, [sp, #52]
    movs r5, #82
    adr r6, 2f
    mla r4, r4, r5, r6
    str r4, [sp, #52]
1:  .irp sum, r8, r9, r10, r11, r12, lr
      mov \sum, #0
    .endr
    mov pc, r4
    .balign 4
2:  .rept 4
      ldr r3, [r1], #4
      lsls r2, r3, #4
      and r2, #0xF0F0F0F0
      and r3, #0xF0F0F0F0
      .irp turn, 0, 8
        ldmia r0!, {r5, r6, r7}
        sxtb16 r4, r2, ror #\turn
        smlad r8, r5, r4, r8
        smlad r10, r6, r4, r10
        smlad r12, r7, r4, r12
        sxtb16 r4, r3, ror #\turn
        smlad r9, r5, r4, r9
        smlad r11, r6, r4, r11
        smlad lr, r7, r4, lr
      .endr
    .endr
    ldr r2, [sp, #4]
    cmp r0, r2
    bne 2b
    .irp sum, r8, r9, r10, r11, r12, lr
      asr \sum, #4
    .endr
    ldr r0, [sp]
    ldr r3, [sp, #8]
    ldrd r5, r4, [sp, #48]
    strd r12, lr, [r3, #128]
    strd r10, r11, [r3, #64]
    strd r8, r9, [r3], #8
    str r3, [sp, #8]
    cmp r3, r5
    blo 1b
    pop {r0, r2-r11, pc}
  )");
}

// Multiplies the first row of the strip by two pairs of columns, whose weights are `distance`
// apart. Here a mask and a shift give two weights that are 4096 times too large in one instruction,
// so `groups` must be at most 120 for the sums to fit.
//
//   r0, r12  the strip, and its end
//   r1, r2   the first pair's weights, and the distance
//   r3       the mask
//   r4, r5   the weights of the two pairs
//   r6, r7   the even and the odd inputs
//   r8-r11   the accumulators
INGOT_ASSEMBLY_FUNCTION void add_nibble_fours(const std::byte* /*strip*/,
                                              const std::int8_t* /*weights*/,
                                              std::size_t /*distance*/, std::uint32_t /*groups*/,
                                              std::int32_t* /*sums*/) {
  asm(R"(
    push {r4-r11, lr}
    add r12, r3, r3, lsl #1
    add r12, r0, r12, lsl #3
    tst r3, #1
    mov r3, #0xF000F000
    .irp sum, r8, r9, r10, r11
      mov \sum, #0
    .endr
    bne 2f
    .irp label, 1, 2
\label:
      ldr r5, [r1, r2]
      ldr r4, [r1], #4
      ldr r7, [r0, #12]
      ldr r6, [r0], #24
      and lr, r3, r4, lsl #12
      smlad r8, r6, lr, r8
      and lr, r3, r4, lsl #4
      smlad r8, r7, lr, r8
      and lr, r3, r4, lsl #8
      smlad r9, r6, lr, r9
      and lr, r3, r4
      smlad r9, r7, lr, r9
      and lr, r3, r5, lsl #12
      smlad r10, r6, lr, r10
      and lr, r3, r5, lsl #4
      smlad r10, r7, lr, r10
      and lr, r3, r5, lsl #8
      smlad r11, r6, lr, r11
      and lr, r3, r5
      smlad r11, r7, lr, r11
    .endr
    cmp r0, r12
    bne 1b
    ldr r0, [sp, #36]
    ldm r0, {r4-r7}
    add r4, r4, r8, asr #12
    add r5, r5, r9, asr #12
    add r6, r6, r10, asr #12
    add r7, r7, r11, asr #12
    stm r0, {r4-r7}
    pop {r4-r11, pc}
  )");
}

constexpr std::size_t kStripGroupBytes = 8 * matmul::kDspInt8.staged_rows;

void sum_one_row(const std::byte* strip, const std::int8_t* weights, std::uint32_t groups,
                 const mcu::Sums& sums) {
  constexpr std::uint32_t kMostGroups = 120;
  for (std::size_t n = 0; n < sums.channels; n += 4, weights += 8 * groups) {
    std::int32_t* const four = sums.values + n;
    four[0] = four[1] = four[2] = four[3] = 0;
    // If only one pair is left, it is computed twice.
    const std::size_t distance = sums.channels - n > 2 ? 4 * groups : 0;
    for (std::uint32_t first = 0; first < groups; first += kMostGroups) {
      add_nibble_fours(strip + first * kStripGroupBytes, weights + 4 * first, distance,
                       std::min(kMostGroups, groups - first), four);
    }
  }
}

[[gnu::noinline]] void multiply_nibbles(const matmul::McuProduct& p, std::uint32_t rows,
                                        std::size_t first_result) {
  mcu::SumBuffer buffer;
  const std::uint32_t groups = p.padded_depth() / 4;
  const std::uint32_t most = mcu::most_channels(rows);
  for (std::uint32_t done = 0; done < p.channels.size(); done += most) {
    const mcu::Sums sums{buffer.data(), rows, std::min(most, p.channels.size() - done),
                         p.channels.begin + done, first_result + done};
    const std::int8_t* const weights = p.weights + std::size_t{done} * 2 * groups;
    if (rows == 1) {
      sum_one_row(p.strip, weights, groups, sums);
    } else {
      sum_nibble_pairs(p.strip, weights, p.strip + groups * kStripGroupBytes, sums.values,
                       sums.values + sums.channels, -groups % 4);
    }
    p.output.write(sums);
  }
}

}  // namespace

void convolve_int4_with_dsp(const Call& call, const conv::Tile& t, const std::int8_t* codes) {
  const conv::Patch patch{call.in<std::int8_t>(0) + t.first_input, t.p.inputs(),
                          t.p.inputs() * t.p.groups(), t.p.padding()};
  const Range channels{t.first_output + t.outputs.begin, t.first_output + t.outputs.end};
  const Requantizer requantize = requantizer_of(*t.p.requantization(), call, 3);
  const mcu::Output output(call.out<std::int8_t>(), t.output_stride, call.in<std::int32_t>(2),
                           requantize, channels);
  const matmul::McuProduct product{
      t.layout.rows,
      codes + std::size_t{t.outputs.begin} / 2 * t.layout.padded_rows(),
      0,
      channels,
      output,
      call.scratch.data()};
  conv::for_each_strip(product, *t.p.window(), patch, t.pixels,
                       [&](std::uint32_t rows, std::size_t first_result) {
                         multiply_nibbles(product, rows, first_result);
                       });
  output.finish(t.pixels.begin * output.stride + channels.begin, t.pixels.size(), channels.size());
}

}  // namespace ingot::kernels::coded
#endif
