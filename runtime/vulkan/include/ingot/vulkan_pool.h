// `Pool`, which lets a Vulkan driver allocate from the caller's buffer instead of the heap.
#pragma once

#include <array>
#include <cstddef>
#include <mutex>
#include <span>

namespace ingot::vulkan {

// An allocator that serves Vulkan's allocation callbacks from a buffer that the caller owns.
// Drivers free blocks in any order and from their own threads, so unlike an `Arena`, a pool reuses
// freed blocks and is thread-safe. Several backends may share a pool, and it must outlive them.
class Pool {
 public:
  explicit Pool(std::span<std::byte> memory);
  Pool(const Pool&) = delete;
  Pool& operator=(const Pool&) = delete;

  // Returns null if no free block is large enough. `alignment` must be a power of two.
  void* allocate(std::size_t bytes, std::size_t alignment);
  // Resizes a block as `realloc` does. On failure the block `old` stays valid, and if `bytes` is
  // zero it is freed.
  void* reallocate(void* old, std::size_t bytes, std::size_t alignment);
  void free(void* memory);

  // Returns the number of bytes currently allocated, including block headers and padding.
  std::size_t used_bytes() const;
  // Returns the furthest offset in the buffer that any allocated block has ever reached.
  std::size_t high_water_bytes() const;

 private:
  struct Block;

  Block* find(std::size_t bytes) const;
  void link(Block* block);
  static void unlink(Block* block);

  mutable std::mutex mutex_;
  const std::byte* start_;
  // The free lists. `bins_[n]` holds the free blocks whose size has a bit width of n.
  std::array<Block*, 8 * sizeof(std::size_t) + 1> bins_{};
  std::size_t used_bytes_ = 0;
  std::size_t high_water_bytes_ = 0;
};

}  // namespace ingot::vulkan
