// The gather kernels, which copy the rows or elements of a table that a tensor of indices selects.
#include <cstring>

#include "kernels/entry/entry.h"
#include "kernels/gather/bags.h"
#include "kernels/gather/gather_generated.h"
#include "kernels/gather/loops.h"
#include "kernels/layout/row_index.h"

namespace ingot::kernels::gather {
namespace {

// Describes a gather as a flat series of look-ups. Each look-up copies one piece of `piece_bytes`,
// which is a whole row, or a single element if `per_element` is set.
struct Shape {
  explicit Shape(const fb::Gather& p)
      : extents(span_of(p.extents())),
        wraps(p.wraps()),
        outer(p.outer()),
        pieces_per_row(p.per_element() ? p.inner() : 1),
        row_bytes(p.inner() * p.element_bytes()),
        piece_bytes(row_bytes / pieces_per_row),
        lookups_per_table(p.count() * pieces_per_row),
        table_bytes(row_bytes),
        tiling(Tiling::by_work(p.batch() * outer * lookups_per_table, piece_bytes)) {
    for (const std::uint32_t extent : extents) table_bytes *= extent;
  }

  std::span<const std::uint32_t> extents;
  bool wraps;
  std::uint32_t outer;
  std::uint32_t pieces_per_row;
  std::uint32_t row_bytes;
  std::uint32_t piece_bytes;
  std::uint32_t lookups_per_table;
  std::uint32_t table_bytes;
  Tiling tiling;
};

// Converts `indices` to byte `offsets` in the common case, where a single index selects each whole
// row. The loop does not branch on the indices. Returns false if any index is negative or too
// large, and the caller must then use the general loop.
template <typename Index>
bool locate_plainly(const Index* indices, std::uint32_t extent, std::uint32_t row_bytes,
                    std::span<std::uint32_t> offsets) {
  std::make_unsigned_t<Index> largest = 0;
#pragma GCC unroll 4
  for (std::uint32_t& offset : offsets) {
    const auto index = static_cast<std::make_unsigned_t<Index>>(*indices++);
    largest = std::max(largest, index);
    offset = static_cast<std::uint32_t>(index) * row_bytes;
  }
  return largest < extent;
}

// Converts the indices of consecutive look-ups, starting at look-up `first`, into byte `offsets`
// within their table. Returns an error if an index is out of range.
template <typename Index>
Status locate(const Shape& shape, const Index* indices, std::uint32_t first,
              std::span<std::uint32_t> offsets) {
  indices += first * shape.extents.size();
  if (kHasVariants && shape.extents.size() == 1 && shape.pieces_per_row == 1 &&
      locate_plainly(indices, shape.extents[0], shape.row_bytes, offsets))
    return {};
  std::uint32_t piece = first % shape.pieces_per_row;
  for (std::uint32_t& offset : offsets) {
    std::uint32_t row = 0;
    if (const Status status = find_row(indices, shape.extents, shape.wraps, row); !status)
      return status;
    indices += shape.extents.size();
    offset = row * shape.row_bytes + piece * shape.piece_bytes;
    if (++piece == shape.pieces_per_row) piece = 0;
  }
  return {};
}

void copy_rows(const std::byte* table, std::span<const std::uint32_t> offsets,
               std::size_t row_bytes, std::byte* output) {
  for (const std::uint32_t offset : offsets) {
    std::memcpy(output, table + offset, row_bytes);
    output += row_bytes;
  }
}

[[gnu::noinline]] bool measure_gather(std::span<const std::byte> params, Footprint& footprint,
                                      std::uint8_t index_bytes) {
  const auto* p = verified<fb::Gather>(params);
  if (p == nullptr || !is_element_size(p->element_bytes())) return false;
  const std::uint32_t depth = p->extents()->size();
  const Count row_in_each_table = Count(p->batch()) * p->outer() * p->inner();
  Count table = row_in_each_table;
  for (const std::uint32_t extent : *p->extents()) table = table * extent;
  footprint.inputs[0] = {table, p->element_bytes()};
  footprint.inputs[1] = {
      Count(p->batch()) * p->count() * (p->per_element() ? p->inner() : 1) * depth, index_bytes};
  footprint.output = {row_in_each_table * p->count(), p->element_bytes()};
  footprint.work = footprint.output.elements * depth;
  return depth <= kMaxRank;
}

template <typename Index>
struct Gather {
  // The number of look-ups whose offsets are computed before any is copied. Knowing the offsets in
  // advance lets a SIMD variant prefetch the rows.
  static constexpr std::uint32_t kBatch = sizeof(void*) == 8 ? 256 : 32;

  [[gnu::cold]] static bool measure(std::span<const std::byte> params, Footprint& footprint) {
    return measure_gather(params, footprint, sizeof(Index));
  }

  static std::uint32_t count_tiles(const Call& call) {
    return Shape(params_of<fb::Gather>(call)).tiling.tiles();
  }

  static Status run(const Call& call, Range tiles) {
    const Shape shape(params_of<fb::Gather>(call));
    const Loops* loops = loops_for(call.isa);
    const auto copy = loops != nullptr ? loops->copy_rows : copy_rows;
    const Range lookups = shape.tiling.items_of(tiles);
    std::array<std::uint32_t, kBatch> storage;
    for (std::uint32_t at = lookups.begin; at < lookups.end;) {
      const std::uint32_t table = at / shape.lookups_per_table;
      const std::uint32_t first = at % shape.lookups_per_table;
      const std::uint32_t count =
          std::min({kBatch, lookups.end - at, shape.lookups_per_table - first});
      const Index* indices =
          call.in<Index>(1) + table / shape.outer * shape.lookups_per_table * shape.extents.size();
      const std::span offsets(storage.data(), count);
      if (const Status status = locate(shape, indices, first, offsets); !status) return status;
      copy(call.inputs[0] + table * shape.table_bytes, offsets, shape.piece_bytes,
           call.output + at * shape.piece_bytes);
      at += count;
    }
    return {};
  }
};

}  // namespace
}  // namespace ingot::kernels::gather

#include "kernels/gather/entries.def"
