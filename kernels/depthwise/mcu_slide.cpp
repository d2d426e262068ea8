// A faster 3 x 3 depthwise convolution for cores with the DSP extension. One channel at a time,
// with its nine weights in registers, slides along a line of the image: a row, or a column if those
// are longer. Each input is then loaded once for the three outputs of that line that read it.
//
// The loop multiplies the inputs as they are, and padding adds nothing. The input's zero point,
// times the weights that were on the image, is subtracted afterwards.
#include "kernels/depthwise/loops.h"
#include "kernels/mcu/factor.h"

#if defined(INGOT_DSP)
namespace ingot::kernels::depthwise {
namespace {

constexpr std::uint32_t kLongestLine = 48;

// The arguments of `slide`, which loads each group into consecutive registers.
struct Lines {
  // For the sums, in r0 to r10.
  const std::int8_t* inputs;  // The first input of the first of three rows.
  std::int32_t* sums;
  std::size_t row_step;
  std::int32_t bias;
  // Pairs of int16. The first three have a weight each from the window's first two rows. The other
  // two have its last row, and then the distance between neighbouring inputs.
  std::array<std::int32_t, 5> weights;
  std::int32_t start;          // What a sum starts from if its window starts in the padding.
  std::uint32_t skipped_code;  // The loop takes three inputs a turn, and fewer in the first.
  // For the results, in r0 to r9.
  std::int32_t ending;  // What to add to a sum whose window ends in the padding.
  std::uint32_t count;
  const std::int32_t* first_sum;
  mcu::PlainRequantizer requantize;
  std::int8_t* results;
  std::size_t result_step;
  const std::int32_t* sums_end;  // The sums of a line, but for the one that ends in the padding.
  // For the next line.
  std::size_t input_line_step;
  std::size_t result_line_step;
  std::uint32_t lines;
};
static_assert(offsetof(Lines, ending) == 44 && offsetof(Lines, results) == 68 &&
              sizeof(Lines) == 92);

// Takes in one input of each row, in 48 bytes of code. It starts the sum `first`, continues
// `middle`, and finishes and stores `last`.
// clang-format off
#define INGOT_SLIDE(first, middle, last)           \
  "ldrsb.w r12, [r0]\n"                            \
  "ldrsb.w lr, [r0, r2]\n"                         \
  "ldrsb.w " first ", [r0, r2, lsl #1]\n"          \
  "uxtah r0, r0, r8, ror #16\n"                    \
  "pkhbt r12, r12, lr, lsl #16\n"                  \
  "smlad " last ", r12, r6, " last "\n"            \
  "smlabb " last ", " first ", r8, " last "\n"     \
  "smlad " middle ", r12, r5, " middle "\n"        \
  "smlabt " middle ", " first ", r7, " middle "\n" \
  "smlabb " first ", " first ", r7, r3\n"          \
  "smlad " first ", r12, r4, " first "\n"          \
  "str " last ", [r1], #4\n"
// Requantises `sum` as `PlainRequantizer` does, and stores it.
#define INGOT_STORE(sum)                       \
  "smmlar " sum ", " sum ", r3, " sum "\n"     \
  "add " sum ", " sum ", " sum ", asr #31\n"   \
  "asrs " sum ", r4\n"                         \
  "qadd " sum ", " sum ", r5\n"                \
  "ssat " sum ", #8, " sum ", asr #1\n"        \
  "strb " sum ", [r6]\n"                       \
  "add r6, r7\n"
// clang-format on

// For each line, this sets sum i to that of the window whose last column is input i, adds one sum
// for the window that ends in the padding, and requantises `count` sums from `first_sum` on. It
// changes `inputs`, `results` and `lines`. The stack holds the address of `job`, and `sums_end`.
INGOT_ASSEMBLY_FUNCTION void slide(Lines& /*job*/) {
  asm(R"(
    ldr r1, [r0, #76]
    push {r0, r1, r4-r11, lr}
1:  ldm r0, {r0-r10}
    adr r12, 2f
    add r12, r10
    mov r10, r9
    mov r11, r9
    mov pc, r12
    .balign 4
2:)" INGOT_SLIDE("r9", "r11", "r10") INGOT_SLIDE("r10", "r9", "r11")
          INGOT_SLIDE("r11", "r10", "r9") R"(
    ldr r12, [sp, #4]
    cmp r1, r12
    bne 2b
    ldr lr, [sp]
    add r0, lr, #44
    ldm r0, {r0-r7}
    add r10, r0
    str r10, [r12]
    mov r9, r6
    add r8, r2, r1, lsl #2
    lsrs r1, #1
    bcc 3f
    ldr r0, [r2], #4
  )" INGOT_STORE("r0") R"(
    cmp r2, r8
    beq 4f
3:  ldmia r2!, {r0, r1}
  )" INGOT_STORE("r0") INGOT_STORE("r1") R"(
    cmp r2, r8
    bne 3b
4:  mov r0, lr
    ldr r1, [r0]
    ldr r2, [r0, #80]
    ldr r3, [r0, #84]
    ldr r4, [r0, #88]
    add r1, r2
    add r3, r9
    subs r4, #1
    str r1, [r0]
    str r3, [r0, #68]
    str r4, [r0, #88]
    bne 1b
    pop {r0, r1, r4-r11, pc}
  )");
}

#undef INGOT_SLIDE
#undef INGOT_STORE

// One axis of a rectangle of outputs. The steps are the distances between neighbours along it.
struct Side {
  const fb::Sweep& sweep;
  Range outputs;
  std::size_t input_step;
  std::size_t output_step;
  std::size_t weight_step;

  bool can_be_line() const { return can_slide_along(sweep, outputs.size(), input_step); }
  std::uint32_t middle_of(std::uint32_t output) const { return middle_tap_of(sweep, output); }
};

// Slides each channel along the lines that `job` describes. `rows` has the weights for its three
// rows of inputs, and `masks` is zero for a first or a last row that is outside the window.
[[gnu::noinline]] void slide_channels(const Int8Filter& f, Lines& job,
                                      const std::array<const std::int8_t*, 3>& rows,
                                      std::array<std::int32_t, 2> masks, const Side& along) {
  const Requantizer& r = f.requantize;
  const std::int8_t* const inputs = job.inputs;
  std::int8_t* const results = job.results;
  const std::uint32_t lines = job.lines;
  for (std::uint32_t n = 0; n != f.outputs; ++n) {
    std::array<std::int32_t, 3> last;
    std::array<std::int32_t, 3>
        zeros;  // What the zero point adds through each column of the window.
#pragma GCC unroll 3
    for (std::size_t i = 0; i < 3; ++i) {
      const std::size_t at = n + i * along.weight_step;
      const std::int32_t first = rows[0][at] & masks[0];
      const std::int32_t middle = mcu::AllLanes::load(rows[1] + at);
      last[i] = rows[2][at] & masks[1];
      zeros[i] = f.input_zero_point * (first + middle + last[i]);
      job.weights[i] = mcu::halves(first, middle);
    }
    job.weights[3] = mcu::halves(last[0], last[1]);
    job.weights[4] = mcu::halves(last[2], static_cast<std::int32_t>(along.input_step));
    job.start = mcu::add_wrapping(f.bias[n], -zeros[1] - zeros[2]);
    job.bias = mcu::add_wrapping(job.start, -zeros[0]);
    job.ending = zeros[2];
    const std::size_t at = r.per_channel ? n : 0;
    job.requantize = {r.multipliers[at], r.shifts[at], r.zero_point};
    job.inputs = inputs + n / f.multiplier;
    job.results = results + n;
    job.lines = lines;
    slide(job);
  }
}

// Computes the outputs `part` of each line.
INGOT_SMALL_FOR_DSP void slide_lines(const Int8Filter& f, const Side& along, const Side& across,
                                     Range part, const std::int8_t* image, std::int8_t* results) {
  const std::uint32_t middle = along.middle_of(part.begin);
  const std::uint32_t first = middle != 0 ? middle - 1 : 0;
  const std::uint32_t inputs = std::min(middle + part.size() + 1, along.sweep.input()) - first;
  std::array<std::int32_t, kLongestLine + 3> sums;
  Lines job;
  job.sums = sums.data();
  job.row_step = across.input_step;
  job.skipped_code = 48 * (2 - (inputs + 2) % 3);
  job.count = part.size();
  job.first_sum = &sums[middle + 1 - first];
  job.result_step = along.output_step;
  job.sums_end = &sums[inputs];
  job.input_line_step = across.input_step * across.sweep.stride();
  job.result_line_step = across.output_step;
  // The loop always reads three rows that are on the image. At an edge, the window's rows move by
  // one against those.
  const std::uint32_t last_row = across.sweep.input() - 1;
  for (std::uint32_t y = across.outputs.begin, end = 0; y != across.outputs.end; y = end) {
    const std::uint32_t row = across.middle_of(y);
    const bool is_first = row == 0;
    const bool is_last = row == last_row;
    end = is_first || is_last ? y + 1 : across.outputs.end;
    if (end - y > 1 && across.middle_of(end - 1) == last_row) --end;
    const std::int8_t* const centre = f.weights + across.weight_step;
    const std::int8_t* const above = is_first ? centre : f.weights;
    const std::int8_t* const below = is_last ? centre : centre + across.weight_step;
    job.inputs =
        image + (row - 1 + is_first - is_last) * across.input_step + first * along.input_step;
    job.results = results + y * across.output_step + part.begin * along.output_step;
    job.lines = end - y;
    slide_channels(f, job,
                   {above,
                    is_first  ? below
                    : is_last ? above
                              : centre,
                    below},
                   {is_last ? 0 : -1, is_first ? 0 : -1}, along);
  }
}

}  // namespace

[[gnu::noinline]] INGOT_SMALL_FOR_DSP std::uint32_t slide_on_mcu(const Int8Filter& f,
                                                                 const fb::Window& window,
                                                                 Range pixels) {
  // The pixels to take are whole rows of one image.
  const std::uint32_t width = window.columns().output();
  const std::uint32_t height = window.rows().output();
  const std::uint32_t image = pixels.begin / width / height;
  const std::uint32_t first = pixels.begin / width % height;
  const std::uint32_t count = std::min(pixels.size() / width, height - first);
  const std::size_t channels = f.outputs / f.multiplier;
  const Side columns{window.columns(), {0, width}, channels, f.outputs, f.outputs};
  const Side rows{window.rows(),
                  {first, first + count},
                  channels * window.columns().input(),
                  std::size_t{f.outputs} * width,
                  std::size_t{f.outputs} * 3};
  const bool goes_down = rows.can_be_line() && (count > width || !columns.can_be_line());
  const Side& along = goes_down ? rows : columns;
  if (f.weight_zero_point != 0 || pixels.begin % width != 0 || !is_usual(rows.sweep) ||
      !is_usual(columns.sweep) || !along.can_be_line())
    return 0;
  for (Range part{0, along.outputs.begin}; part.end != along.outputs.end;) {
    part = {part.end, std::min(part.end + kLongestLine, along.outputs.end)};
    slide_lines(f, along, goes_down ? columns : rows, part,
                f.image + image * window.rows().input() * rows.input_step,
                f.output + image * height * rows.output_step);
  }
  return count * width;
}

}  // namespace ingot::kernels::depthwise
#endif
