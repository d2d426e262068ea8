// Packs weight matrices for the matmul and convolution tests, without using the compiler's code.
#pragma once

#include <vector>

#include "kernels/layout/packing_generated.h"
#include "kernels/matmul/packings.h"
#include "kernels/simd/dispatch.h"

namespace ingot::testing {

// Returns the packing of int8 weights that this machine's optimised kernels are written for.
inline fb::Packing own_int8_packing() {
  const Layout core = kernels::matmul::kMcuInt8.layout(0);
  if (!kHasVariants) return {core.width, static_cast<std::uint8_t>(core.depth_log2)};
#if defined(__x86_64__)
  return {16, 1};
#else
  return {8, 2};
#endif
}

// Rearranges `matrices`, which holds consecutive row-major k x n matrices, into the layout
// `packing`. Incomplete panels are padded with zeros. packing.fbs describes the layout.
template <typename T>
std::vector<T> pack_plainly(const std::vector<T>& matrices, std::size_t k, std::size_t n,
                            fb::Packing packing) {
  const std::size_t depth = std::size_t{1} << packing.depth_log2();
  std::vector<T> packed;
  for (std::size_t matrix = 0; matrix < matrices.size(); matrix += k * n) {
    for (std::size_t panel = 0; panel < n; panel += packing.width()) {
      for (std::size_t group = 0; group < k; group += depth) {
        for (std::size_t column = panel; column < panel + packing.width(); ++column) {
          for (std::size_t row = group; row < group + depth; ++row) {
            packed.push_back(row < k && column < n ? matrices[matrix + row * n + column] : T{});
          }
        }
      }
    }
  }
  return packed;
}

}  // namespace ingot::testing
