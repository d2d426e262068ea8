// `Arena`, which divides one caller-owned buffer into smaller blocks without using the heap.
#pragma once

#include <ingot/kernel.h>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <type_traits>

namespace ingot {

// A bump allocator over a buffer that the caller owns. At start-up, an application allocates its
// runners' memory regions and its own tables from one `Arena`. A run allocates nothing, because the
// compiler has already fixed the address of every tensor inside a region.
//
//   alignas(ingot::kAlignment) static std::byte memory[32 * 1024];
//   ingot::Arena arena(memory);
//   auto runner = ingot::Runner::create(*plan, arena);
class Arena {
 public:
  // An allocation position, saved by `mark` and restored by `rewind`.
  enum class Mark : std::size_t {};

  constexpr explicit Arena(std::span<std::byte> memory) : memory_(memory) {}
  // An arena cannot be copied, because the copy would hand out the same bytes a second time.
  Arena(const Arena&) = delete;
  Arena& operator=(const Arena&) = delete;

  // Returns `bytes` uninitialised bytes. `alignment` must be a power of two. On failure nothing is
  // allocated, and the status's `value` is the arena capacity that would have been enough.
  Result<std::span<std::byte>> allocate(std::size_t bytes, std::size_t alignment = kAlignment);

  // Allocates `count` value-initialised objects. Their destructors are never called.
  template <typename T>
    requires std::is_trivially_destructible_v<T>
  Result<std::span<T>> allocate_array(std::size_t count) {
    const auto bytes =
        allocate(count > SIZE_MAX / sizeof(T) ? SIZE_MAX : count * sizeof(T), alignof(T));
    if (!bytes) return bytes.error();
    T* first = reinterpret_cast<T*>(bytes->data());
    std::uninitialized_value_construct_n(first, count);
    return std::span<T>(first, count);
  }

  Mark mark() const { return Mark{used_bytes_}; }
  // Frees every block that was allocated after `mark` was taken.
  void rewind(Mark mark);

  std::size_t capacity_bytes() const { return memory_.size(); }
  std::size_t used_bytes() const { return used_bytes_; }
  // Returns the largest value that `used_bytes()` has ever had.
  std::size_t high_water_bytes() const { return high_water_bytes_; }

 private:
  std::span<std::byte> memory_;
  std::size_t used_bytes_ = 0;
  std::size_t high_water_bytes_ = 0;
};

}  // namespace ingot
