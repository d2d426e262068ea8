// The inner loop of the portable float32 matrix product and convolution. Each column's products are
// added in order and are never fused, so the result's bits do not depend on how many columns are
// summed at once. The compiler runs whole models on this loop to build a self-test, so on x86-64
// and AArch64 it sums several columns at once for speed.
#pragma once

#include <algorithm>
#include <array>
#include <cstring>

#include "kernels/layout/packing.h"
#include "kernels/mcu/isa.h"

namespace ingot::kernels {

// The same loop for a microcontroller, over `count` rows of weights that are `step` apart.
template <std::uint32_t kColumns>
void add_products(const float* x, const float* weights, std::size_t step, std::uint32_t count,
                  float* sums);

// Accumulates the dot products of one input vector with `kColumns` adjacent columns of weights.
// `Lanes` is a float, or a vector of `kLanes` floats.
template <typename Lanes, std::uint32_t kLanes, std::uint32_t kColumns>
class PlainSums {
 public:
  static constexpr std::uint32_t columns() { return kColumns; }

  // Accumulates the products of the inputs `x` with the range `rows` of the columns that start at
  // `b`. `x[0]` belongs to `rows.begin`, and a null `x` means that all inputs are zero.
  void add(const float* x, const float* b, const Layout& layout, Range rows) {
    if constexpr (mcu::kHasVariant && kLanes == 1) {
      if (x == nullptr) return;
      if (layout.depth_log2 == 0)
        return add_products<kColumns>(x, b + std::size_t{rows.begin} * layout.width, layout.width,
                                      rows.size(), sums_);
    }
    for (std::uint32_t k = rows.begin; k < rows.end; ++k) {
      const float input = x != nullptr ? *x++ : 0;
      const float* row = b + (kColumns == 1 ? layout.row(k) : std::size_t{k} * layout.width);
#pragma GCC unroll 4
      for (std::size_t v = 0; v < kColumns / kLanes; ++v) {
        Lanes weights;
        std::memcpy(&weights, row + v * kLanes, sizeof weights);
        sums_[v] += input * weights;
      }
    }
  }

  std::array<float, kColumns> sums() const {
    std::array<float, kColumns> floats;
    std::memcpy(floats.data(), sums_, sizeof floats);
    return floats;
  }

 private:
  Lanes sums_[kColumns / kLanes]{};
};

// Splits `columns` into groups that are adjacent in memory, and calls `visit(group, sums)` for each
// with a zeroed `PlainSums`. `sums` may cover more columns than `group`. The extra columns are in
// the same panel, so they are safe to read.
template <typename Visit>
void for_each_plain_group([[maybe_unused]] const Layout& layout, Range columns, Visit visit) {
  while (columns.size() != 0) {
    const auto take = [&](auto sums) {
      const std::uint32_t end = columns.begin + std::min(columns.size(), sums.columns());
      visit(Range{columns.begin, end}, sums);
      columns.begin = end;
    };
#if defined(__x86_64__) || defined(__aarch64__)
    using Four = float __attribute__((vector_size(16)));
    const std::uint32_t room =
        layout.depth_log2 == 0 ? layout.width - columns.begin % layout.width : 1;
    if (room >= 4) {
      room >= 16 && columns.size() > 4 ? take(PlainSums<Four, 4, 16>())
                                       : take(PlainSums<Four, 4, 4>());
      continue;
    }
#elif defined(INGOT_MCU)
    if (layout.depth_log2 == 0 && layout.width >= 4 &&
        layout.width - columns.begin % layout.width >= 4) {
      take(PlainSums<float, 1, 4>());
      continue;
    }
#endif
    take(PlainSums<float, 1, 1>());
  }
}

}  // namespace ingot::kernels
