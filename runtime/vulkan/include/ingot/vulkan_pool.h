#pragma once

#include <array>
#include <cstddef>
#include <mutex>
#include <span>

namespace ingot::vulkan {

// The caller's bytes, as a place for what the loader and the driver ask of their allocation
// callbacks. Drivers free in any order and on threads of their own, so unlike an `Arena` this
// reuses blocks and takes a lock. Backends may share one, and it must outlive them.
class Pool {
 public:
  explicit Pool(std::span<std::byte> memory);
  Pool(const Pool&) = delete;
  Pool& operator=(const Pool&) = delete;

  // Null if there is no room. `alignment` is a power of two.
  void* allocate(std::size_t bytes, std::size_t alignment);
  // As `realloc`: a failure leaves the old block alone, and a size of zero frees it.
  void* reallocate(void* old, std::size_t bytes, std::size_t alignment);
  void free(void* memory);

  // Headers and padding included.
  std::size_t used_bytes() const;
  // How far into the bytes a block has ever reached.
  std::size_t high_water_bytes() const;

 private:
  struct Block;

  Block* find(std::size_t bytes) const;
  void link(Block* block);
  static void unlink(Block* block);

  mutable std::mutex mutex_;
  const std::byte* start_;
  // The free blocks, by the highest bit of their size.
  std::array<Block*, 8 * sizeof(std::size_t) + 1> bins_{};
  std::size_t used_bytes_ = 0;
  std::size_t high_water_bytes_ = 0;
};

}  // namespace ingot::vulkan
