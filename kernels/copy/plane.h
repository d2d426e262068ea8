// A plane is the part of a strided copy that its two innermost loops cover.
#pragma once

#include <cstddef>
#include <cstdint>

namespace ingot::copy {

// One axis of a plane: its length, and its strides in bytes.
struct Side {
  std::uint32_t count;
  std::ptrdiff_t from;
  std::ptrdiff_t to;
};

struct Plane {
  const std::byte* from;
  std::byte* to;
  Side down;
  Side across;
};

// The loops for a microcontroller. The first copies contiguous rows of `row_bytes`, and the second
// copies elements of one byte with any strides.
void copy_rows_on_mcu(const Plane& plane, std::size_t row_bytes);
void copy_bytes_on_mcu(const Plane& plane);

}  // namespace ingot::copy
