// The scatter kernels, which copy a table and then apply updates at the positions that indices
// give.
#include <cstring>

#include "kernels/entry/entry.h"
#include "kernels/layout/row_index.h"
#include "kernels/math/combine.h"
#include "kernels/scatter/scatter_generated.h"

namespace ingot::kernels::scatter {
namespace {

// Applies `count` consecutive updates to `count` consecutive elements of the table.
using Update = void (*)(std::byte* elements, const std::byte* updates, std::size_t count);

Count count_rows(const fb::Scatter& p) {
  Count rows = 1;
  for (const std::uint32_t extent : *p.extents()) rows = rows * extent;
  return rows;
}

// Any update may target any row, so tiles cannot divide the rows between them. Instead, each tile
// takes some of the outer * inner columns, with all their rows.
Tiling tiling_of(const fb::Scatter& p) {
  const std::uint32_t columns = Tiling::by_work(0, count_rows(p) + p.count()).per_tile;
  return {p.outer() * p.inner(), round_up(columns, p.inner() > 1 ? 64 : 1)};
}

bool measure_scatter(std::span<const std::byte> params, std::uint8_t size, Footprint& footprint) {
  const auto* p = verified<fb::Scatter>(params);
  if (p == nullptr) return false;
  const Count columns = Count(p->outer()) * p->inner();
  const std::uint32_t depth = p->extents()->size();
  footprint.inputs[0] = {columns * count_rows(*p), size, true};
  footprint.inputs[1] =
      Extent::of<std::int64_t>((p->per_element() ? columns : 1) * p->count() * depth);
  footprint.inputs[2] = {columns * p->count(), size};
  footprint.output = {footprint.inputs[0].elements, size};
  footprint.work = footprint.output.elements + footprint.inputs[2].elements * depth;
  return depth <= kMaxRank;
}

Status scatter(const Call& call, Range tiles, std::size_t size, Update update) {
  const auto& p = params_of<fb::Scatter>(call);
  const auto extents = span_of(p.extents());
  const auto rows = static_cast<std::size_t>(count_rows(p).value());
  const std::size_t inner = p.inner();
  const Range columns = tiling_of(p).items_of(tiles);
  for (std::size_t at = columns.begin; at < columns.end;) {
    const std::size_t outer = at / inner;
    const std::size_t column = at % inner;
    const std::size_t width = std::min<std::size_t>(inner - column, columns.end - at);
    const auto place = [&](std::size_t row) {
      return ((outer * rows + row) * inner + column) * size;
    };
    // Whole rows lie together, and take one copy.
    const std::size_t together = width == inner ? rows : 1;
    for (std::size_t row = 0; row < rows && call.output != call.inputs[0]; row += together)
      std::memcpy(call.output + place(row), call.inputs[0] + place(row), together * width * size);
    const std::size_t each = p.per_element() ? 1 : width;
    for (std::size_t i = 0; i < p.count(); ++i) {
      const std::size_t first = (outer * p.count() + i) * inner + column;
      for (std::size_t j = 0; j < width; j += each) {
        const auto* index =
            call.in<std::int64_t>(1) + (p.per_element() ? first + j : i) * extents.size();
        std::uint32_t row = 0;
        if (const Status status = find_row(index, extents, p.wraps(), row); !status) return status;
        update(call.output + place(row) + j * size, call.inputs[2] + (first + j) * size, each);
      }
    }
    at += width;
  }
  return {};
}

// The scatter kernel. An update is combined with the table's element by `kOperation`, or replaces
// the element if no operation is given.
template <typename T, Operation... kOperation>
struct Scatter {
  static void update(std::byte* elements, const std::byte* updates, std::size_t count) {
    if constexpr (sizeof...(kOperation) == 0) {
      // A copy of a constant size is one move, and not a call.
      count == 1 ? std::memcpy(elements, updates, sizeof(T))
                 : std::memcpy(elements, updates, count * sizeof(T));
    } else {
      auto* to = reinterpret_cast<T*>(elements);
      for (std::size_t i = 0; i < count; ++i)
        to[i] = simd::combine<kOperation...>(to[i], reinterpret_cast<const T*>(updates)[i]);
    }
  }

  [[gnu::cold]] static bool measure(std::span<const std::byte> params, Footprint& footprint) {
    return measure_scatter(params, sizeof(T), footprint);
  }
  static std::uint32_t count_tiles(const Call& call) {
    return tiling_of(params_of<fb::Scatter>(call)).tiles();
  }
  static Status run(const Call& call, Range tiles) {
    return scatter(call, tiles, sizeof(T), update);
  }
};

}  // namespace
}  // namespace ingot::kernels::scatter

#include "kernels/scatter/entries.def"
