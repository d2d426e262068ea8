// The parts of the Cortex-M int8 matrix product that DSP and Helium share.
#include "kernels/matmul/cortex_m.h"

#if defined(INGOT_DSP) || defined(INGOT_HELIUM)
namespace ingot::kernels::matmul {

using cortex_m::kChunk;

// Corrects `sums` for B's zero point, by subtracting `b_zero_point` times the sum of each row's
// inputs. The arithmetic wraps on overflow.
void CoreProduct::add_row_terms(const std::int8_t* a, std::uint32_t rows, std::uint32_t count,
                                std::int32_t* sums) const {
  for (std::uint32_t row = 0; row < rows; ++row, sums += kChunk) {
    std::uint32_t term = 0;
    for (std::uint32_t k = 0; k < layout.rows; ++k)
      term -= static_cast<std::uint32_t>(b_zero_point * (a != nullptr ? a[k] : staged(row, k)));
    for (std::int32_t& sum : std::span(sums, count))
      sum = static_cast<std::int32_t>(static_cast<std::uint32_t>(sum) + term);
  }
}

void CoreProduct::multiply(const std::int8_t* a, std::uint32_t rows, std::int8_t* c) const {
  std::array<std::int32_t, std::size_t{kStripRows} * kChunk> sums;
  const std::uint32_t depth = layout.padded_rows();
  const std::uint32_t most = a != nullptr ? sums.size() : kChunk;
  for (std::uint32_t n = columns.begin; n < columns.end; n += most) {
    const std::uint32_t count = std::min(most, columns.end - n);
    const std::int8_t* panels = b + n * depth;
    a != nullptr ? sum_row(a, panels, (count + 1) / 2, sums.data())
                 : sum_strip(rows, panels, depth, (count + 1) / 2, sums.data());
    if (b_zero_point != 0) add_row_terms(a, rows, count, sums.data());
    cortex_m::finish({sums.data(), rows, first_channel + n, count, c + n, c_stride}, bias,
                     requantize);
  }
}

}  // namespace ingot::kernels::matmul
#endif
