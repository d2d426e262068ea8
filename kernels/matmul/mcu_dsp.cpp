// The inner loops of the int8 matrix product for Cortex-M cores with the DSP extension. They need
// every register, so they are written in assembly.
//
// The strip holds three rows as int16. For every four inputs along the depth, it has one word per
// row with inputs 0 and 2, and then one word per row with inputs 1 and 3. That matches the order in
// which `sxtb16` unpacks a word of four weights.
#include <memory>

#include "kernels/matmul/mcu.h"
#include "kernels/mcu/factor.h"

#if defined(INGOT_DSP)
namespace ingot::kernels::matmul {
namespace {

using namespace mcu;
constexpr std::uint32_t kRows = kDspInt8.staged_rows;
constexpr std::uint32_t kGroupBytes = 8 * kRows;  // The strip's bytes for four inputs of each row.
static_assert(kChunk == 16 && kRows == 3, "the assembly has these in its offsets");

// Multiplies four inputs of each row of the strip by two columns, in 72 bytes of code:
//
//   r0      the strip
//   r1      the weights
//   r2, r3  four int8 weights from each column
//   r4      two of those weights, widened to int16
//   r5-r7   two inputs from each row
//   r8-lr   the six accumulators, row by row
#define INGOT_MULTIPLY_GROUP       \
  "ldrd r2, r3, [r1], #8\n"        \
  ".irp turn, 0, 8\n"              \
  "  ldmia r0!, {r5, r6, r7}\n"    \
  "  sxtb16 r4, r2, ror #\\turn\n" \
  "  smlad r8, r5, r4, r8\n"       \
  "  smlad r10, r6, r4, r10\n"     \
  "  smlad r12, r7, r4, r12\n"     \
  "  sxtb16 r4, r3, ror #\\turn\n" \
  "  smlad r9, r5, r4, r9\n"       \
  "  smlad r11, r6, r4, r11\n"     \
  "  smlad lr, r7, r4, lr\n"       \
  ".endr\n"

// Multiplies the strip by successive pairs of columns, until the sums reach `end`. The stack holds
// `strip`, `strip_end` and `sums`. An odd number of groups enters the loop half-way.
INGOT_ASSEMBLY_FUNCTION void sum_pairs(const std::byte* /*strip*/, const std::int8_t* /*weights*/,
                                       const std::byte* /*strip_end*/, std::int32_t* /*sums*/,
                                       const std::int32_t* /*end*/) {
  asm(R"(
    push {r0, r2-r11, lr}
1:  .irp sum, r8, r9, r10, r11, r12, lr
      mov \sum, #0
    .endr
    subs r2, r0
    tst r2, #8
    bne 3f
2:)" INGOT_MULTIPLY_GROUP "3:" INGOT_MULTIPLY_GROUP R"(
    ldr r2, [sp, #4]
    cmp r0, r2
    bne 2b
    ldr r0, [sp]
    ldr r3, [sp, #8]
    ldr r4, [sp, #48]
    strd r12, lr, [r3, #128]
    strd r10, r11, [r3, #64]
    strd r8, r9, [r3], #8
    str r3, [sp, #8]
    cmp r3, r4
    blo 1b
    pop {r0, r2-r11, pc}
  )");
}

// Multiplies `groups` groups of four inputs from `a` by two pairs of columns at a time, until the
// sums reach `end`. A pair's weights take `pair_bytes`. The columns share the unpacking of the
// inputs:
//
//   r0, r12  the inputs, and their end
//   r1       the first pair's weights
//   r2, r3   the distances from there to the second pair's two columns
//   r4, r5   four int8 weights from each column of a pair
//   r6, r7   the even and the odd inputs
//   r8-r11   the accumulators
//   lr       two weights, widened to int16
//
// The stack holds `a`, the next weights, and at 44 `sums` and `end`. The loop has four groups of 82
// bytes, and is entered part of the way through.
INGOT_ASSEMBLY_FUNCTION void sum_fours(const std::int8_t* /*a*/, const std::int8_t* /*weights*/,
                                       std::size_t /*pair_bytes*/, std::uint32_t /*groups*/,
                                       std::int32_t* /*sums*/, const std::int32_t* /*end*/) {
  asm(R"(
    push {r0, r1, r4-r11, lr}
    add r12, r0, r3, lsl #2
    adds r3, r2, #4
1:  .irp sum, r8, r9, r10, r11
      mov \sum, #0
    .endr
    subs r4, r12, r0
    beq 4f
    negs r4, r4
    ubfx r4, r4, #2, #2
    movs r5, #82
    adr r6, 2f
    mla r4, r4, r5, r6
    mov pc, r4
    .balign 4
2:  .rept 4
      ldr.n r4, [r1, r2]
      ldr.n r5, [r1, r3]
      ldr r7, [r0], #4
      sxtb16 r6, r7
      sxtb16 r7, r7, ror #8
      sxtb16 lr, r4
      smlad r10, r6, lr, r10
      sxtb16 lr, r4, ror #8
      smlad r10, r7, lr, r10
      sxtb16 lr, r5
      smlad r11, r6, lr, r11
      sxtb16 lr, r5, ror #8
      smlad r11, r7, lr, r11
      ldmia r1!, {r4, r5}
      sxtb16 lr, r4
      smlad r8, r6, lr, r8
      sxtb16 lr, r4, ror #8
      smlad r8, r7, lr, r8
      sxtb16 lr, r5
      smlad r9, r6, lr, r9
      sxtb16 lr, r5, ror #8
      smlad r9, r7, lr, r9
    .endr
    cmp r0, r12
    bne 2b
4:  ldr r0, [sp]
    ldr r1, [sp, #4]
    ldr r4, [sp, #44]
    ldr r5, [sp, #48]
    stmia r4!, {r8-r11}
    add r1, r1, r2, lsl #1
    str r1, [sp, #4]
    str r4, [sp, #44]
    cmp r4, r5
    blo 1b
    pop {r0, r1, r4-r11, pc}
  )");
}

// Adds the four products of the bytes of `x` and `w` to `sum`.
[[gnu::always_inline]] inline std::int32_t add_products(std::int32_t sum, std::int32_t x,
                                                        std::int32_t w) {
  return __smlad(odd_bytes(x), odd_bytes(w), __smlad(even_bytes(x), even_bytes(w), sum));
}

// Computes the sums for the first `kColumns` columns of one pair.
template <std::size_t kColumns>
[[gnu::noinline]] void sum_columns(const std::int8_t* a, const std::int8_t* weights,
                                   std::uint32_t groups, std::int32_t* sums) {
  std::array<std::int32_t, kColumns> own{};
  for (const std::int8_t* end = a + 4 * groups; a != end; a += 4, weights += 8) {
    const std::int32_t x = four_bytes(a);
#pragma GCC unroll 2
    for (std::size_t i = 0; i < kColumns; ++i)
      own[i] = add_products(own[i], x, four_bytes(weights + 4 * i));
  }
#pragma GCC unroll 2
  for (std::size_t i = 0; i < kColumns; ++i) sums[i] = own[i];
}

// Returns the index of input `k` of a row among the strip's int16 values.
std::size_t place_of(std::uint32_t row, std::uint32_t k) {
  return (k / 4 * 2 + k % 2) * 2 * kRows + 2 * row + k / 2 % 2;
}

void put_group(std::byte* to, std::int32_t even, std::int32_t odd) {
  std::memcpy(to, &even, sizeof even);
  std::memcpy(to + 4 * kRows, &odd, sizeof odd);
}

// Stages the first `length` inputs of each run, in `kCount` rows. `length` is a multiple of 4.
template <std::uint32_t kCount>
[[gnu::noinline]] void stage_words(std::byte* to, const std::int8_t* inputs, std::uint32_t length,
                                   const McuProduct::Runs& runs) {
  const std::size_t row_step = runs.row_step;
  const std::size_t input_gap = runs.input_step - length;
  const std::size_t gap = 2 * kRows * (runs.step - length);
  to = std::assume_aligned<4>(to);
  std::uint32_t left = runs.count;
  do {
    const std::int8_t* const end = inputs + length;
    do {
      std::array<std::int32_t, kCount> words;
#pragma GCC unroll 3
      for (std::size_t row = 0; row < kCount; ++row)
        words[row] = four_bytes(inputs + row * row_step);
#pragma GCC unroll 3
      for (std::size_t row = 0; row < kCount; ++row)
        put_group(to + 4 * row, even_bytes(words[row]), odd_bytes(words[row]));
      to += kGroupBytes;
      inputs += 4;
    } while (inputs != end);
    inputs += input_gap;
    to += gap;
  } while (--left != 0);
}

// Stages the inputs of each run from `whole` on, in one row.
[[gnu::noinline]] void stage_bytes(std::byte* strip, std::uint32_t row, const std::int8_t* inputs,
                                   std::uint32_t whole, const McuProduct::Runs& runs) {
  for (std::uint32_t run = 0; run < runs.count; ++run) {
    for (std::uint32_t i = whole; i < runs.length; ++i) {
      // NOLINTNEXTLINE(bugprone-signed-char-misuse)
      const std::int16_t input = inputs[run * runs.input_step + i];
      std::memcpy(strip + sizeof input * place_of(row, runs.first + run * runs.step + i), &input,
                  sizeof input);
    }
  }
}

}  // namespace

// Multiplies the strip by successive pairs of columns, and requantises the sums in their registers
// as `PlainRequantizer` does. The stack holds `job` from `done` on, and `results` at 24. The loop
// has eight groups, and `groups` is replaced by the address at which to enter it.
INGOT_ASSEMBLY_FUNCTION void store_pairs(const PairJob& /*job*/, std::int8_t* /*results*/) {
  asm(R"(
    push {r4-r11, lr}
    mov r8, r1
    ldm r0, {r1-r7, r9-r12, lr}
    rsb r10, r10, #0
    and r10, #7
    add r10, r10, r10, lsl #3
    adr r0, 2f
    add r10, r0, r10, lsl #3
    push {r2-r12, lr}
    mov r0, r9
    mov r2, r10
    mov r3, r11
1:  ldrd r8, r9, [r3]
    mov r10, r8
    mov r11, r9
    mov r12, r8
    mov lr, r9
    mov pc, r2
    .balign 4
2:  .rept 8
  )" INGOT_MULTIPLY_GROUP R"(
    .endr
    ldr r2, [sp, #44]
    cmp r0, r2
    bne 2b
    ldm sp, {r0, r2-r7}
    add r7, r7, r0, lsr #2
    ands r6, r0
    adds r0, #8
    str r0, [sp]
    add r2, r6
    add r3, r6
    ldrd r0, r2, [r2]
    ldrd r3, r6, [r3]
    lsls r0, #1
    lsls r2, #1
    mvns r3, r3
    mvns r6, r6
    .irp sum, r8, r10, r12
      smmlar \sum, \sum, r0, \sum
      add \sum, \sum, \sum, asr #31
      asr \sum, \sum, r3
    .endr
    .irp sum, r9, r11, lr
      smmlar \sum, \sum, r2, \sum
      add \sum, \sum, \sum, asr #31
      asr \sum, \sum, r6
    .endr
    .irp sum, r8, r9, r10, r11, r12, lr
      qadd \sum, \sum, r4
      ssat \sum, #8, \sum, asr #1
    .endr
    strb r8, [r7]
    strb r9, [r7, #1]
    add r7, r5
    strb r10, [r7]
    strb r11, [r7, #1]
    add r7, r5
    strb r12, [r7]
    strb lr, [r7, #1]
    ldr r5, [sp]
    ldr r0, [sp, #28]
    ldr r2, [sp, #32]
    ldr r3, [sp, #36]
    ldr r4, [sp, #40]
    add r3, r5
    cmp r5, r4
    bne 1b
    add sp, #48
    pop {r4-r11, pc}
  )");
}

#undef INGOT_MULTIPLY_GROUP

INGOT_SMALL_FOR_DSP void McuProduct::prepare(PairJob& job) const {
  job.all = 0;
  if (!output.is_plain || weight_zero_point != 0) return;
  const Requantizer& r = *output.requantize;
  job.shared_factor = {*r.multipliers, *r.multipliers, *r.shifts, *r.shifts};
  job.weights = weights;
  job.done = 0;
  job.multipliers = r.per_channel ? r.multipliers + channels.begin : job.shared_factor.data();
  job.shifts = r.per_channel ? r.shifts + channels.begin : &job.shared_factor[2];
  job.offset = 2 * r.zero_point + 1;
  job.stride = output.stride;
  job.factor_mask = r.per_channel ? ~0U : 0;
  job.strip = strip;
  job.groups = padded_depth() / 4;
  job.bias = output.bias + channels.begin;
  job.all = channels.size() / 2 * 8;
  job.strip_end = strip + job.groups * kGroupBytes;
}

[[gnu::noinline]] void McuProduct::stage(Range rows, const Runs& runs) const {
  const std::uint32_t whole = (runs.first | runs.step) % 4 == 0 ? runs.length / 4 * 4 : 0;
  std::byte* const to = strip + 2 * kRows * runs.first;
  const bool is_full = rows.size() == kRows;
  if (whole != 0 && is_full) stage_words<kRows>(to, runs.inputs, whole, runs);
  if (whole == runs.length && is_full) return;
  for (std::uint32_t row = rows.begin; row != rows.end; ++row) {
    const std::int8_t* inputs = runs.inputs + (row - rows.begin) * runs.row_step;
    if (whole != 0 && !is_full) stage_words<1>(to + 4 * row, inputs, whole, runs);
    if (whole != runs.length) stage_bytes(strip, row, inputs, whole, runs);
  }
}

void McuProduct::fill(Range rows, std::int8_t padding) const {
  const std::int32_t both = in_both_halves(padding);
  for (std::uint32_t row = rows.begin; row != rows.end; ++row) {
    std::byte* to = std::assume_aligned<4>(strip) + 4 * row;
    for (std::uint32_t left = padded_depth() / 4; left > 0; --left, to += kGroupBytes)
      put_group(to, both, both);
  }
}

// A strip with fewer than three rows is multiplied whole, and the other sums are ignored.
void sum_block(const McuRows& a, std::uint32_t depth, const std::int8_t* weights,
               const Sums& sums) {
  const std::uint32_t padded = kDspInt8.layout(depth).padded_rows();
  std::int32_t* values = sums.values;
  const std::int32_t* const end = values + sums.channels;
  if (a.is_staged) {
    enter(Path::kStrips);
    const auto* strip = reinterpret_cast<const std::byte*>(a.first);
    return sum_pairs(strip, weights, strip + 2 * kRows * padded, values, end);
  }
  // A third column is computed together with the padding after it.
  const std::uint32_t fours = (sums.channels + 1) / 4 * 4;
  if (fours != 0) sum_fours(a.first, weights, 2 * padded, depth / 4, values, values + fours);
  const std::int8_t* const last_pair = weights + fours * padded;
  if (sums.channels == fours + 1) sum_columns<1>(a.first, last_pair, depth / 4, values + fours);
  if (sums.channels == fours + 2) sum_columns<2>(a.first, last_pair, depth / 4, values + fours);
  if (depth == padded) return;
  // The last inputs do not fill a word, which must not be loaded whole.
  std::int32_t rest = 0;
  for (std::uint32_t k = depth; k-- > padded - 4;)
    rest = rest << 8 | static_cast<std::uint8_t>(a.first[k]);
  weights += 2 * padded - 8;
  for (std::size_t step = 4; values != end; ++values, weights += step, step = 2 * padded - step)
    *values = add_products(*values, rest, four_bytes(weights));
}

std::int32_t sum_inputs(const McuRows& a, std::uint32_t row, std::uint32_t depth) {
  std::int32_t sum = 0;
  std::uint32_t k = 0;
  if (a.is_staged) {
    for (const std::int8_t* pair = a.first + 4 * row; k + 4 <= depth; k += 4, pair += kGroupBytes)
      sum = __smlad(__sadd16(four_bytes(pair), four_bytes(pair + 4 * kRows)), 0x1'0001, sum);
  }
  // The low byte of a staged input is the input itself.
  for (; k < depth; ++k) sum = add_wrapping(sum, a.first[a.is_staged ? 2 * place_of(row, k) : k]);
  return sum;
}

void narrow_first_row(const McuProduct& p) {
  const auto* from = reinterpret_cast<const std::int8_t*>(p.strip);
  for (std::byte *to = p.strip, *end = to + p.padded_depth(); to != end;
       to += 4, from += kGroupBytes) {
    const std::uint32_t word =
        mcu::low_bytes(four_bytes(from)) | mcu::low_bytes(four_bytes(from + 4 * kRows)) << 8;
    std::memcpy(to, &word, sizeof word);
  }
}

}  // namespace ingot::kernels::matmul
#endif
