// A tensor seen as [outer][count][inner], whose lines along the middle axis are independent.
#pragma once

#include <ingot/kernel.h>

#include "kernels/layout/tiling.h"

namespace ingot {

struct Lines {
  std::uint32_t outer;
  std::uint32_t count;
  std::uint32_t inner;

  // From any parameter table with those three fields.
  template <typename Params>
  static Lines of(const Params& p) {
    return {p.outer(), p.count(), p.inner()};
  }

  Count lines() const { return Count(outer) * inner; }
  Count elements() const { return lines() * count; }
  // Neighbouring lines share cache lines and vectors, so a tile takes many.
  Tiling tiling() const {
    return {outer * inner, round_up(Tiling::by_work(0, count).per_tile, inner > 1 ? 64 : 1)};
  }

  // Calls `visit(line, offset, width)` for each group of lines that lie side by side: `width` lines
  // from `line` on, whose first elements are consecutive from `offset` on.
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
