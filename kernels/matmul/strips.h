// How the micro-kernels cut a block into register tiles. Include it after "kernels/simd/begin.h".
#pragma once

namespace ingot::kernels::matmul::INGOT_ISA {

// Calls `visit.operator()<kRows>(count)` for `count` strips of kRows, at most twice, so that the
// strips are as few and as even as they can be.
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

// Of `left` vectors, how many the next tile takes. A lone vector would wait for its loads.
constexpr std::uint32_t next_vectors(std::uint32_t left, std::uint32_t most) {
  return most == 3 && left == 4 ? 2 : std::min(left, most);
}

}  // namespace ingot::kernels::matmul::INGOT_ISA
