// Implements `Pool` as a free-list allocator. Blocks are contiguous, and each block can find both
// its neighbours, so a freed block merges with free neighbours immediately. A zero-size sentinel
// block, which is never free, marks the end of the buffer.
#include <ingot/vulkan_pool.h>

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstring>
#include <memory>
#include <utility>

#include "base/rounding.h"

namespace ingot::vulkan {

struct alignas(kAlignment) Pool::Block {
  std::size_t bytes = 0;  // The size of the block, including this header.
  Block* before = nullptr;
  // The links of the free list that holds this block: `next` is the next block, and `link` is the
  // pointer that points to this block. Both are null while the block is allocated.
  Block* next = nullptr;
  Block** link = nullptr;

  static Block* of(void* contents) { return static_cast<Block*>(contents) - 1; }
  std::byte* start() { return reinterpret_cast<std::byte*>(this); }
  Block* after() { return reinterpret_cast<Block*>(start() + bytes); }
  bool is_free() const { return link != nullptr; }

  // Shrinks this block to `kept` bytes, and returns a new block made from the remainder.
  Block* split(std::size_t kept) {
    Block* rest = std::construct_at(reinterpret_cast<Block*>(start() + kept), bytes - kept, this);
    rest->after()->before = rest;
    bytes = kept;
    return rest;
  }
  void absorb_next() {
    bytes += after()->bytes;
    after()->before = this;
  }
};

Pool::Pool(std::span<std::byte> memory) : start_(memory.data()) {
  void* first = memory.data();
  std::size_t bytes = memory.size();
  if (std::align(kAlignment, 2 * sizeof(Block), first, bytes) == nullptr) return;
  Block* all =
      std::construct_at(static_cast<Block*>(first), bytes - bytes % kAlignment - sizeof(Block));
  std::construct_at(all->after(), std::size_t{0}, all);
  link(all);
}

void* Pool::allocate(std::size_t bytes, std::size_t alignment) {
  if (bytes > SIZE_MAX / 4 || alignment > SIZE_MAX / 4) return nullptr;
  bytes = sizeof(Block) + round_up(bytes, kAlignment);
  const std::scoped_lock lock(mutex_);
  Block* block = find(alignment > kAlignment ? bytes + sizeof(Block) + alignment : bytes);
  if (block == nullptr) return nullptr;
  unlink(block);
  if (const auto contents = reinterpret_cast<std::uintptr_t>(block + 1);
      contents % alignment != 0) {
    Block* gap = block;
    block = gap->split(round_up(contents + sizeof(Block), alignment) - contents);
    link(gap);
  }
  if (block->bytes >= bytes + sizeof(Block)) link(block->split(bytes));
  used_bytes_ += block->bytes;
  high_water_bytes_ =
      std::max(high_water_bytes_, static_cast<std::size_t>(block->after()->start() - start_));
  return block + 1;
}

void* Pool::reallocate(void* old, std::size_t bytes, std::size_t alignment) {
  void* fresh = bytes != 0 ? allocate(bytes, alignment) : nullptr;
  if (fresh != nullptr && old != nullptr)
    std::memcpy(fresh, old, std::min(bytes, Block::of(old)->bytes - sizeof(Block)));
  if (fresh != nullptr || bytes == 0) free(old);
  return fresh;
}

void Pool::free(void* memory) {
  if (memory == nullptr) return;
  const std::scoped_lock lock(mutex_);
  Block* block = Block::of(memory);
  used_bytes_ -= block->bytes;
  if (block->after()->is_free()) {
    unlink(block->after());
    block->absorb_next();
  }
  if (block->before != nullptr && block->before->is_free()) {
    block = block->before;
    unlink(block);
    block->absorb_next();
  }
  link(block);
}

std::size_t Pool::used_bytes() const {
  const std::scoped_lock lock(mutex_);
  return used_bytes_;
}

std::size_t Pool::high_water_bytes() const {
  const std::scoped_lock lock(mutex_);
  return high_water_bytes_;
}

Pool::Block* Pool::find(std::size_t bytes) const {
  for (Block* block : std::span(bins_).subspan(static_cast<std::size_t>(std::bit_width(bytes)))) {
    while (block != nullptr && block->bytes < bytes) block = block->next;
    if (block != nullptr) return block;
  }
  return nullptr;
}

void Pool::link(Block* block) {
  block->link = &bins_[static_cast<std::size_t>(std::bit_width(block->bytes))];
  block->next = std::exchange(*block->link, block);
  if (block->next != nullptr) block->next->link = &block->next;
}

void Pool::unlink(Block* block) {
  if (block->next != nullptr) block->next->link = block->link;
  *std::exchange(block->link, nullptr) = std::exchange(block->next, nullptr);
}

}  // namespace ingot::vulkan
