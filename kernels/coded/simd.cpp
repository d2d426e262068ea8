// The SIMD loops that decode float weights, or multiply one row straight from their codes.
#include "kernels/coded/loops.h"
#include "kernels/simd/begin.h"

namespace ingot::kernels::coded::INGOT_ISA {
namespace {

using namespace simd::INGOT_ISA;
using enum fb::WeightCode;

// Reads one vector of columns from the lines of one block, without their scales.
template <fb::WeightCode kCode, bool kHasZeroPoints>
class Reader {
 public:
  static constexpr std::uint32_t kRowsInLine = kCode == Int4 ? 2 : 1;
  static constexpr std::size_t kVectorBytes = kCode == Float16 ? 2 * kLanes : kLanes;

  Reader() = default;
  Reader(const Matrix& m, std::size_t index, std::uint32_t count)
      : zero_points_(kHasZeroPoints ? load(m.zero_points + index, count) : I32(0)) {}

  // Returns the weights of row `row` of the line at `p`.
  F32 read(const std::int8_t* p, std::uint32_t row) const {
    if constexpr (kCode == Float16) return load_halves(p);
    I32 q = load(p);
    if constexpr (kCode == Int4) q = row == 0 ? q << 28 >> 28 : q >> 4;
    return to_float(kHasZeroPoints ? q - zero_points_ : q);
  }

 private:
  I32 zero_points_;
};

template <typename Visit>
void with_reader(const Matrix& m, Visit visit) {
  if (m.code == Float16) return visit.template operator()<Float16, false>();
  if (m.zero_points == nullptr)
    return m.code == Int8 ? visit.template operator()<Int8, false>()
                          : visit.template operator()<Int4, false>();
  m.code == Int8 ? visit.template operator()<Int8, true>()
                 : visit.template operator()<Int4, true>();
}

template <fb::WeightCode kCode, bool kHasZeroPoints>
[[gnu::flatten, gnu::noinline]] void decode_as(const Matrix& m, const Decoding& shared) {
  using Own = Reader<kCode, kHasZeroPoints>;
  const Decoding part = shared;
  const std::size_t line_bytes = m.line_bytes(part.columns.begin);
  for_each_block(m, part.rows, [&](Range rows, std::size_t index) {
    for_each_vector(part.columns.size(), [&](std::uint32_t first, std::uint32_t count) {
      const std::uint32_t column = part.columns.begin + first;
      const Own reader(m, index + column, count);
      const F32 scales = kCode == Float16 ? 1.0F : load(m.scales + index + column, count);
      const std::int8_t* line = m.codes + m.offset(rows.begin, column);
      float* to = part.to + (rows.begin - part.rows.begin) * part.stride + first;
#pragma GCC unroll 4
      for (std::uint32_t left = divide_up(rows.size(), Own::kRowsInLine); left != 0;
           --left, line += line_bytes) {
        INGOT_UNROLL
        for (std::uint32_t row = 0; row < Own::kRowsInLine; ++row, to += part.stride)
          store(to, kCode == Float16 ? reader.read(line, row) : reader.read(line, row) * scales,
                count);
      }
    });
  });
}

template <fb::WeightCode kCode, bool kHasZeroPoints>
[[gnu::flatten, gnu::noinline]] void multiply_row_as(const Matrix& m, const float* x,
                                                     std::uint32_t column, float* results) {
  using Own = Reader<kCode, kHasZeroPoints>;
  constexpr std::uint32_t kVectors = kPanel / kLanes;
  // Several rows are summed apart, to hide the latency of a multiply-add.
  constexpr std::uint32_t kRows = kVectors == 4 ? 2 : 4;
  const std::size_t line_bytes = m.line_bytes(column);
  const std::uint32_t width = std::min(kPanel, m.columns - column);
  const std::int8_t* line = m.codes + m.offset(0, column);
  F32 totals[kVectors];
  std::fill_n(totals, kVectors, F32(0.0F));
  for_each_block(m, {0, m.rows}, [&](Range rows, std::size_t index) {
    // A vector that lies past a narrow panel takes the scales of its last column.
    const auto first_of = [&](std::uint32_t v) { return std::min(v * kLanes, width - 1); };
    Own readers[kVectors];
    F32 sums[kRows][kVectors];
    INGOT_UNROLL
    for (std::uint32_t v = 0; v < kVectors; ++v) {
      readers[v] = Own(m, index + column + first_of(v), width - first_of(v));
      INGOT_UNROLL
      for (std::uint32_t r = 0; r < kRows; ++r) sums[r][v] = 0.0F;
    }
    const auto add_row = [&](std::uint32_t r) {
      const F32 input = *x++;
      INGOT_UNROLL
      for (std::uint32_t v = 0; v < kVectors; ++v)
        sums[r][v] = multiply_add(
            input, readers[v].read(line + v * Own::kVectorBytes, r % Own::kRowsInLine), sums[r][v]);
      if ((r + 1) % Own::kRowsInLine == 0) line += line_bytes;
    };
    for (std::uint32_t left = rows.size() / kRows; left != 0; --left) unrolled<kRows>(add_row);
    unrolled<kRows - 1>([&](std::uint32_t r) {
      if (r < rows.size() % kRows) add_row(r);
    });
    INGOT_UNROLL
    for (std::uint32_t v = 0; v < kVectors; ++v) {
      F32 sum = sums[0][v] + sums[1][v];
      if constexpr (kRows == 4) sum = sum + (sums[2][v] + sums[3][v]);
      totals[v] = kCode == Float16
                      ? sum
                      : multiply_add(
                            sum, load(m.scales + index + column + first_of(v), width - first_of(v)),
                            totals[v]);
    }
  });
  INGOT_UNROLL
  for (std::size_t v = 0; v < kVectors; ++v) store(results + v * kLanes, totals[v]);
}

void decode(const Matrix& m, const Decoding& part) {
  with_reader(m, [&]<fb::WeightCode kCode, bool kHasZeroPoints>() {
    decode_as<kCode, kHasZeroPoints>(m, part);
  });
}

void multiply_row(const Matrix& m, const float* x, std::uint32_t column, float* sums) {
  with_reader(m, [&]<fb::WeightCode kCode, bool kHasZeroPoints>() {
    multiply_row_as<kCode, kHasZeroPoints>(m, x, column, sums);
  });
}

}  // namespace

constinit const Loops kLoops{decode, multiply_row};

}  // namespace ingot::kernels::coded::INGOT_ISA

INGOT_SIMD_END
