// Converts a tuple of indices to a row number, with bounds checks.
#pragma once

#include <ingot/status.h>

#include <cstdint>
#include <span>
#include <type_traits>

namespace ingot::kernels {

// Sets `row` to the row-major position of the coordinates `indices` in a table of shape `extents`,
// or returns kIndexOutOfRange. If `wraps` is true, an index from -extent to -1 counts from the end
// of its axis.
template <typename Index>
[[gnu::always_inline]] inline Status find_row(const Index* indices,
                                              std::span<const std::uint32_t> extents, bool wraps,
                                              std::uint32_t& row) {
  using Unsigned = std::make_unsigned_t<Index>;
  row = 0;
  for (const std::uint32_t extent : extents) {
    const Index index = *indices++;
    const Unsigned wrapped = static_cast<Unsigned>(index) + (index < 0 && wraps ? extent : 0);
    if (wrapped >= extent) return {.code = Code::kIndexOutOfRange, .value = index};
    row = row * extent + static_cast<std::uint32_t>(wrapped);
  }
  return {};
}

}  // namespace ingot::kernels
