// Views a tensor as [outer][count][inner], for kernels that work along the middle axis. A line is
// the `count` elements that share an outer and an inner index, and each line is independent.
#pragma once

#include <ingot/kernel.h>

#include "kernels/layout/tiling.h"

namespace ingot {

struct Lines {
  std::uint32_t outer;
  std::uint32_t count;
  std::uint32_t inner;

  // Reads the shape from any parameter table that has the fields `outer`, `count` and `inner`.
  template <typename Params>
  static Lines of(const Params& p) {
    return {p.outer(), p.count(), p.inner()};
  }

  Count lines() const { return Count(outer) * inner; }
  Count elements() const { return lines() * count; }
  // Divides the lines into tiles. If `inner` > 1, neighbouring lines are interleaved in memory and
  // share cache lines and SIMD vectors, so each tile gets a multiple of 64 lines.
  Tiling tiling() const {
    return {outer * inner, round_up(Tiling::by_work(0, count).per_tile, inner > 1 ? 64 : 1)};
  }

  // Calls `visit(line, offset, width)` for each group of adjacent lines in `tiles`. A group has
  // `width` lines, starting with line number `line`. The first elements of those lines are
  // consecutive in memory, starting at element `offset`.
  template <typename Visit>
  void for_each_group(Range tiles, Visit visit) const {
    const Range range = tiling().items_of(tiles);
    for (std::uint32_t line = range.begin; line < range.end;) {
      const std::uint32_t column = line % inner;
      const std::uint32_t width = std::min(inner - column, range.end - line);
      visit(line, std::size_t{line - column} * count + column, width);
      line += width;
    }
  }
};

}  // namespace ingot
