// Computes the footprint of a matrix product, and maps its tiles to offsets in the operands.
#include "kernels/matmul/grid.h"

namespace ingot::kernels::matmul {
namespace {

inline Layout layout_of(const fb::Matmul& p) {
  return {p.k(), p.packing()->width(), p.packing()->depth_log2()};
}

}  // namespace

bool measure_product(const fb::Matmul& p, std::uint8_t element_bytes, Footprint& footprint) {
  const Axes batch = span_of(p.batch());
  if (!layout_of(p).is_valid() || (!batch.empty() && !is_walkable(batch)) ||
      elements_needed(batch, 2).value() != 1)
    return false;
  footprint.inputs[0] = {elements_needed(batch, 0) * p.m() * p.k(), element_bytes};
  footprint.inputs[1] = {elements_needed(batch, 1) * layout_of(p).elements(p.n()), element_bytes};
  if (p.has_bias()) footprint.inputs[2] = {p.n(), 4};
  footprint.output = {Count(count_positions(batch)) * p.m() * p.n(), element_bytes};
  footprint.work = footprint.output.elements * p.k();
  return true;
}

[[gnu::flatten]] std::uint32_t count_tiles(const fb::Matmul& p, Isa isa) {
  const std::uint32_t each = Cuts(p.m(), p.n(), p.k(), isa != Isa::kPortable).tiles();
  return each * count_positions(span_of(p.batch()));
}

Grid::Grid(const fb::Matmul& p, Isa isa)
    : m(p.m()),
      n(p.n()),
      k(p.k()),
      b(layout_of(p)),
      batch(span_of(p.batch())),
      cuts(m, n, k, isa != Isa::kPortable) {}

Tile Grid::take(Range& tiles) const {
  const auto [matrix, rows, columns] = cuts.take(tiles);
  const Offsets offsets = matrix == 0 ? Offsets{} : Walk(batch, {matrix, matrix + 1}).offsets();
  const std::size_t size = b.size(n);
  const bool has_next = tiles.size() != 0 && !batch.empty() && batch.back().b() == 1 &&
                        (matrix + 1) % batch.back().count() != 0;
  return {.a = static_cast<std::size_t>(offsets[0]) * m * k,
          .b = static_cast<std::size_t>(offsets[1]) * size,
          .b_end = static_cast<std::size_t>(offsets[1] + (has_next ? 2 : 1)) * size,
          .c = std::size_t{matrix} * m * n,
          .rows = rows,
          .columns = columns};
}

}  // namespace ingot::kernels::matmul
