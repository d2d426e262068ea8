// Divides a block of a matrix product into register tiles. Include this after
// "kernels/simd/begin.h".
#pragma once

namespace ingot::kernels::matmul::INGOT_ISA {

// Splits `rows` into the fewest strips of at most `kMostRows` rows, with heights that differ by at
// most one. For each of the one or two heights `kRows`, calls `visit.operator()<kRows>(count)` with
// the number of such strips.
template <std::uint32_t kMostRows, typename Visit>
void for_even_strips(std::uint32_t rows, Visit visit) {
  const std::uint32_t strips = (rows + kMostRows - 1) / kMostRows;
  const std::uint32_t tall = rows % strips;
  for (const std::uint32_t extra : {1U, 0U}) {
    const std::uint32_t count = extra != 0 ? tall : strips - tall;
    if (count == 0) continue;
    simd::INGOT_ISA::with_constant<kMostRows>(rows / strips + extra, [&]<std::uint32_t kRows>() {
      visit.template operator()<kRows>(count);
    });
  }
}

// Returns the width in vectors, at most `most`, of the next register tile when `left` vectors
// remain. Four vectors are split as 2 + 2 rather than 3 + 1, because a tile of one vector would
// stall on its loads.
constexpr std::uint32_t next_vectors(std::uint32_t left, std::uint32_t most) {
  return most == 3 && left == 4 ? 2 : std::min(left, most);
}

}  // namespace ingot::kernels::matmul::INGOT_ISA
