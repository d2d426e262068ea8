// Implements the bump allocator `Arena`.
#include <ingot/arena.h>

#include <algorithm>
#include <bit>

#include "base/expect.h"

namespace ingot {

Result<std::span<std::byte>> Arena::allocate(std::size_t bytes, std::size_t alignment) {
  expect(std::has_single_bit(alignment));
  const std::uintptr_t next = reinterpret_cast<std::uintptr_t>(memory_.data()) + used_bytes_;
  const std::size_t padding = bytes == 0 ? 0 : -next & (alignment - 1);
  const std::uint64_t needed = (Count(used_bytes_) + padding + bytes).value();
  if (needed > memory_.size()) {
    return Status{.code = Code::kArenaTooSmall,
                  .value = static_cast<std::int64_t>(std::min<std::uint64_t>(needed, INT64_MAX))};
  }
  const std::span<std::byte> block = memory_.subspan(used_bytes_ + padding, bytes);
  used_bytes_ += padding + bytes;
  high_water_bytes_ = std::max(high_water_bytes_, used_bytes_);
  return block;
}

void Arena::rewind(Mark mark) {
  expect(static_cast<std::size_t>(mark) <= used_bytes_);
  used_bytes_ = static_cast<std::size_t>(mark);
}

}  // namespace ingot
