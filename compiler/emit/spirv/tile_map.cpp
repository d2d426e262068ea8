// Locates each invocation's tile, and counts the output elements that are missed or written twice.
#include "compiler/emit/spirv/tile_map.h"

#include <algorithm>
#include <vector>

#include "base/rounding.h"
#include "format/plan_generated.h"

namespace ingot {
namespace {

Cell cell_at(std::uint64_t index, const Cell& size) {
  return {index / size.column, index % size.column};
}

// Returns how many of the `count` positions that start at `first` are below `limit`.
std::uint64_t clip(std::uint64_t first, std::uint64_t count, std::uint64_t limit) {
  return std::min(count, limit - std::min(first, limit));
}

}  // namespace

Geometry geometry_of(const fb::DispatchT& dispatch) {
  const fb::Tiling& t = dispatch.tiling;
  const Cell local{std::max<std::uint64_t>(t.local_y(), 1), t.local_x()};
  return {.order = t.local_y() == 0 ? Geometry::Order::kTiles : Geometry::Order::kBlocks,
          .layers = t.layers(),
          .size = {t.rows(), t.columns()},
          .tile = {t.each_rows(), t.each_columns()},
          .block = {local.row * t.each_rows(), local.column * t.each_columns()},
          .local = local,
          .groups = {std::uint64_t{dispatch.groups_y} * dispatch.groups_z, dispatch.groups_x},
          .is_guarded = true};
}

Invocation locate(const Geometry& geometry, std::uint64_t invocation) {
  const Geometry& g = geometry;
  const std::uint64_t group = invocation / g.group_size();
  Invocation found{
      cell_at(group, g.groups), cell_at(invocation % g.group_size(), g.local), {}, g.tile};

  const bool takes_tiles = g.order == Geometry::Order::kTiles;
  const Cell pitch = takes_tiles ? g.tile : g.block;
  const Cell grid =
      g.order == Geometry::Order::kGrid
          ? g.groups
          : Cell{divide_up(g.size.row, pitch.row), divide_up(g.size.column, pitch.column)};
  const Cell place = cell_at(takes_tiles ? invocation : group, grid);
  const std::uint64_t layer = place.row / grid.row;
  const Cell within = takes_tiles ? Cell() : found.local;
  found.first = {place.row % grid.row * pitch.row + within.row * g.tile.row,
                 place.column * pitch.column + within.column * g.tile.column};
  if (g.is_guarded) {
    found.size = {layer < g.layers ? clip(found.first.row, g.tile.row, g.size.row) : 0,
                  clip(found.first.column, g.tile.column, g.size.column)};
  }
  found.first.row += layer * g.size.row;
  return found;
}

Coverage check_coverage(const Geometry& geometry) {
  std::vector<bool> once(geometry.elements());
  std::vector<bool> twice(geometry.elements());
  Coverage coverage{.missed = geometry.elements()};
  for (std::uint64_t i = 0; i < geometry.invocations(); ++i) {
    const auto [group, local, first, size] = locate(geometry, i);
    const Cell inside{clip(first.row, size.row, geometry.layers * geometry.size.row),
                      clip(first.column, size.column, geometry.size.column)};
    coverage.out_of_bounds += size.row * size.column - inside.row * inside.column;
    for (std::uint64_t row = first.row; row < first.row + inside.row; ++row) {
      for (std::uint64_t column = 0; column < inside.column; ++column) {
        const std::uint64_t at = row * geometry.size.column + first.column + column;
        if (!once[at]) {
          once[at] = true;
          --coverage.missed;
        } else if (!twice[at]) {
          twice[at] = true;
          ++coverage.repeated;
        }
      }
    }
  }
  return coverage;
}

}  // namespace ingot
