// The portable float sums of products. Each column's terms are added in order and are never fused,
// so the bits do not depend on how many columns are summed side by side. The compiler runs whole
// models on these loops to make a self-test, so on its hosts they take several columns at once.
#pragma once

#include <algorithm>
#include <array>
#include <cstring>

#include "kernels/layout/packing.h"

namespace ingot::kernels {

// `Lanes` is a float, or a vector of `kLanes` floats.
template <typename Lanes, std::uint32_t kLanes, std::uint32_t kColumns>
class PlainSums {
 public:
  static constexpr std::uint32_t columns() { return kColumns; }

  // Adds some rows of the columns that start at `b`. Null inputs are zeros.
  void add(const float* x, const float* b, const Layout& layout, Range rows) {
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

// Calls `visit(some columns, PlainSums)` for groups of columns that are adjacent in memory. The
// sums may have more columns than the group, which lie in the same panel.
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
#endif
    take(PlainSums<float, 1, 1>());
  }
}

}  // namespace ingot::kernels
