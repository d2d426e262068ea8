// Divides the output of a matrix product, or of a convolution, into tiles.
#pragma once

#include "kernels/layout/tiling.h"
#include "kernels/matmul/blocking.h"
#include "kernels/mcu/paths.h"

namespace ingot::kernels::matmul {

// The index of the step input that holds the residual, which a float32 product adds to its result.
inline constexpr std::size_t kResidual = 5;

struct Cuts {
  // Chooses the tiles of an `m` x `n` output with depth `k`. The portable kernel gets small tiles,
  // so that a resumable run can pause often. A tuned variant splits only one axis. It normally
  // splits the rows, so that a thread works on the same rows in the next step. It splits the
  // columns if there are too few rows to justify each thread reading all of B.
  //
  // On a microcontroller this runs before even the smallest step, so it divides nothing. A tile is
  // then one row, or a few columns of all the rows.
  Cuts(std::uint32_t m, std::uint32_t n, std::uint32_t k, bool has_variant) {
    const bool cuts_columns = n > m && m < 96 && n >= 4 * kWidestPanel;
    if constexpr (!kHasVariants) {
      const bool by_columns = cuts_columns || m == 1;
      rows = {m, by_columns ? m : 1};
      columns = {n, by_columns ? kWidestPanel : n};
      down = by_columns ? 1 : m;
      across = by_columns ? (n + kWidestPanel - 1) / kWidestPanel : 1;
      return;
    }
    rows = Tiling::by_work(m, std::uint64_t{n} * k);
    columns = Tiling::by_work(n, k);
    if (has_variant && cuts_columns) rows.per_tile = m;
    if (has_variant) columns.per_tile = cuts_columns ? kWidestPanel : n;
    down = rows.tiles();
    across = columns.tiles();
  }

  std::uint32_t tiles() const { return down * across; }

  struct Block {
    std::uint32_t matrix;
    Range rows;
    Range columns;
  };
  // Removes from the front of `tiles` as many tiles as form a rectangle in one matrix, and returns
  // that rectangle. Tiles are numbered in row-major order, through all the matrices of a batch.
  Block take(Range& tiles) const {
    if (tiles.begin == 0 && tiles.end >= across * down) {
      tiles.begin = across * down;
      return {0, {0, rows.items}, {0, columns.items}};
    }
    mcu::enter(mcu::Path::kSeveralMatrices);
    const std::uint32_t column = tiles.begin % across;
    const std::uint32_t row = tiles.begin / across % down;
    const std::uint32_t matrix = tiles.begin / across / down;
    const std::uint32_t height =
        column == 0 ? std::clamp<std::uint32_t>(tiles.size() / across, 1, down - row) : 1;
    const std::uint32_t width = std::min(across - column, tiles.size());
    tiles.begin += height * width;
    return {matrix, rows.items_of({row, row + height}), columns.items_of({column, column + width})};
  }

  Tiling rows;
  Tiling columns;
  // The numbers of tiles along each axis.
  std::uint32_t down;
  std::uint32_t across;
};

}  // namespace ingot::kernels::matmul
