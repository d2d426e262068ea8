// The interface between the kernels for coded weights and their inner loops.
#pragma once

#include "kernels/coded/variants.h"
#include "kernels/conv/product.h"
#include "kernels/simd/dispatch.h"

namespace ingot::kernels::coded {

// Asks for the weights of `rows` and `columns` as floats, with `stride` between their rows. The
// columns are in one panel. The first row is even, and one row past the last may be written too.
struct Decoding {
  Range rows;
  Range columns;
  float* to;
  std::size_t stride;
};

struct Loops {
  void (*decode)(const Matrix& matrix, const Decoding& part);
  // Multiplies the row `x` by the panel that starts at `column`, and writes kPanel sums.
  void (*multiply_row)(const Matrix& matrix, const float* x, std::uint32_t column, float* sums);
};
INGOT_VARIANTS(Loops, loops_for)

// The variants for a microcontroller with an FPU, and for one with DSP.
void decode_on_mcu(const Matrix& matrix, const Decoding& part);
inline constexpr std::uint32_t kMcuRowColumns = 8;  // The sums that the next function writes.
void multiply_row_on_mcu(const Matrix& matrix, const float* x, std::uint32_t column, float* sums);
void convolve_int4_with_dsp(const Call& call, const conv::Tile& tile, const std::int8_t* codes);

// Calls `visit(rows, index)` for each part of `all` that lies in one block. `index` is that of the
// block's scale for column 0.
template <typename Visit>
[[gnu::always_inline]] inline void for_each_block(const Matrix& m, Range all, Visit visit) {
  if (m.code == fb::WeightCode::Float16) return visit(all, std::size_t{0});
  for (std::uint32_t block = all.begin / m.block; all.size() != 0; ++block) {
    const auto end =
        static_cast<std::uint32_t>(std::min<std::uint64_t>(all.end, (block + 1ULL) * m.block));
    visit(Range{all.begin, end}, std::size_t{block} * m.channels);
    all.begin = end;
  }
}

}  // namespace ingot::kernels::coded
