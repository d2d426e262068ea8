// The inner loops of the int8 matrix product on RISC-V. Each product takes a multiplication and an
// addition, so only loads can be saved. A tile of four rows by four columns loads eight bytes for
// sixteen products, and takes every free register.
#include "kernels/matmul/mcu.h"
#include "kernels/mcu/lanes.h"

#if defined(INGOT_RISCV)
namespace ingot::kernels::matmul {
namespace {

constexpr std::uint32_t kPanelColumns = kRiscvInt8.width;

// Multiplies four rows by successive panels of weights, until the sums reach `end`:
//
//   a0-a3              the rows
//   a4, a5             the weights, and where they end for the present loop
//   a6, a7             an input and a product
//   t0-t3              a weight from each column
//   s0-s11, t4-t6, ra  the sums, row by row
//
// The first loop takes eight inputs of each row in a turn, and the second takes the rest. The stack
// holds the bytes of weights for those loops at 0 and 4, and then `depth`, `sums` and `end`.
static_assert(mcu::kChunk * sizeof(std::int32_t) == 64 && mcu::kMostRows == 4);
#define INGOT_ADD_ROW(row, first, second, third, fourth) \
  "lb a6, \\k(" #row                                     \
  ")\n"                                                  \
  "mul a7, a6, t0\n add " #first ", " #first             \
  ", a7\n"                                               \
  "mul a7, a6, t1\n add " #second ", " #second           \
  ", a7\n"                                               \
  "mul a7, a6, t2\n mul a6, a6, t3\n"                    \
  "add " #third ", " #third ", a7\n add " #fourth ", " #fourth ", a6\n"
// clang-format off
#define INGOT_ADD_TILES(inputs)                \
  ".irp k, " inputs "\n"                       \
  "lb t0, 4 * \\k(a4)\n"                       \
  "lb t1, 4 * \\k + 1(a4)\n"                   \
  "lb t2, 4 * \\k + 2(a4)\n"                   \
  "lb t3, 4 * \\k + 3(a4)\n"                   \
  INGOT_ADD_ROW(a0, s0, s1, s2, s3)            \
  INGOT_ADD_ROW(a1, s4, s5, s6, s7)            \
  INGOT_ADD_ROW(a2, s8, s9, s10, s11)          \
  INGOT_ADD_ROW(a3, t4, t5, t6, ra)            \
  ".endr\n"
INGOT_ASSEMBLY_FUNCTION void sum_tiles(const std::int8_t* /*a*/, std::size_t /*stride*/,
                                       const std::int8_t* /*weights*/, std::uint32_t /*depth*/,
                                       std::int32_t* /*sums*/, const std::int32_t* /*end*/) {
  asm(R"(
    addi sp, sp, -80
    .irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11
      sw s\n, 20 + 4 * \n(sp)
    .endr
    sw ra, 68(sp)
    slli t0, a3, 2
    andi t1, t0, 31
    sub t0, t0, t1
    sw t0, 0(sp)
    sw t1, 4(sp)
    sw a3, 8(sp)
    sw a4, 12(sp)
    sw a5, 16(sp)
    mv a4, a2
    mv t0, a1
    add a1, a0, t0
    add a2, a1, t0
    add a3, a2, t0
1:  lw a5, 0(sp)
    .irp sum, s0, s1, s2, s3, s4, s5, s6, s7, s8, s9, s10, s11, t4, t5, t6, ra
      li \sum, 0
    .endr
    beqz a5, 3f
    add a5, a5, a4
2:)" INGOT_ADD_TILES("0, 1, 2, 3, 4, 5, 6, 7") R"(
    addi a4, a4, 32
    .irp row, a0, a1, a2, a3
      addi \row, \row, 8
    .endr
    bne a4, a5, 2b
3:  lw a5, 4(sp)
    beqz a5, 5f
    add a5, a5, a4
4:)" INGOT_ADD_TILES("0") R"(
    addi a4, a4, 4
    .irp row, a0, a1, a2, a3
      addi \row, \row, 1
    .endr
    bne a4, a5, 4b
5:  lw a5, 12(sp)
    lw t0, 8(sp)
    lw t1, 16(sp)
    .irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11
      sw s\n, \n / 4 * 48 + \n * 4(a5)
    .endr
    sw t4, 192(a5)
    sw t5, 196(a5)
    sw t6, 200(a5)
    sw ra, 204(a5)
    .irp row, a0, a1, a2, a3
      sub \row, \row, t0
    .endr
    addi a5, a5, 16
    sw a5, 12(sp)
    bne a5, t1, 1b
    .irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11
      lw s\n, 20 + 4 * \n(sp)
    .endr
    lw ra, 68(sp)
    addi sp, sp, 80
    ret
  )");
}
// clang-format on
#undef INGOT_ADD_TILES
#undef INGOT_ADD_ROW

// Multiplies `kRows` rows by `kColumns` neighbouring columns of one panel. This serves the rows and
// the columns that are too few for a tile.
template <std::size_t kRows, std::size_t kColumns>
[[gnu::noinline, gnu::flatten]] void sum_edge(const std::int8_t* a, std::size_t stride,
                                              const std::int8_t* weights, std::uint32_t depth,
                                              std::int32_t* sums) {
  std::array<const std::int8_t*, kRows> rows;
#pragma GCC unroll 4
  for (std::size_t row = 0; row < kRows; ++row) rows[row] = a + row * stride;
  std::array<std::int32_t, kRows * kColumns> own{};
  const auto add_until = [&]<std::size_t kInputs>(const std::int8_t* end) {
    for (; rows[0] != end; weights += kInputs * kPanelColumns) {
#pragma GCC unroll 8
      for (std::size_t k = 0; k < kInputs; ++k) {
#pragma GCC unroll 4
        for (std::size_t i = 0; i < kRows * kColumns; ++i) {
          own[i] = mcu::add_wrapping(
              own[i], rows[i / kColumns][k] * weights[k * kPanelColumns + i % kColumns]);
          // Otherwise GCC would reorder the additions, and spill the products.
          asm("" : "+r"(own[i]));
        }
      }
#pragma GCC unroll 4
      for (std::size_t row = 0; row < kRows; ++row) rows[row] += kInputs;
    }
  };
  constexpr std::size_t kTurn = kRows == 1 ? 8 : 4;
  add_until.template operator()<kTurn>(a + depth / kTurn * kTurn);
  add_until.template operator()<1>(a + depth);
#pragma GCC unroll 4
  for (std::size_t i = 0; i < kRows * kColumns; ++i)
    sums[i / kColumns * mcu::kChunk + i % kColumns] = own[i];
}

}  // namespace

void sum_block(const McuRows& a, std::uint32_t depth, const std::int8_t* weights,
               const mcu::Sums& sums) {
  // A last panel is computed whole if three of its columns are wanted.
  const std::uint32_t whole = (sums.channels + 1) / kPanelColumns * kPanelColumns;
  const std::int8_t* const last = weights + std::size_t{whole} * depth;
  if (a.count == mcu::kMostRows) {
    if (whole != 0) sum_tiles(a.first, a.stride, weights, depth, sums.values, sums.values + whole);
    for (std::uint32_t n = whole; n < sums.channels; ++n)
      sum_edge<mcu::kMostRows, 1>(a.first, a.stride, last + (n - whole), depth, sums.values + n);
    return;
  }
  for (std::size_t row = 0; row != a.count; ++row) {
    const std::int8_t* const inputs = a.first + row * a.stride;
    std::int32_t* const own = sums.values + row * mcu::kChunk;
    for (std::size_t n = 0; n != whole; n += kPanelColumns)
      sum_edge<1, kPanelColumns>(inputs, 0, weights + n * depth, depth, own + n);
    for (std::uint32_t n = whole; n < sums.channels; ++n)
      sum_edge<1, 1>(inputs, 0, last + (n - whole), depth, own + n);
  }
}

std::int32_t sum_inputs(const McuRows& a, std::uint32_t row, std::uint32_t depth) {
  std::int32_t sum = 0;
  const std::int8_t* const inputs = a.first + row * a.stride;
#pragma GCC unroll 4
  for (std::size_t k = 0; k != depth; ++k) sum = mcu::add_wrapping(sum, inputs[k]);
  return sum;
}

}  // namespace ingot::kernels::matmul
#endif
