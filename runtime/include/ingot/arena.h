#pragma once

#include <ingot/kernel.h>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <type_traits>

namespace ingot {

// A bump allocator over the caller's bytes. An application carves its runners' regions and its own
// tables from one at start-up; inside a region, the compiler has already fixed every address.
//
//   alignas(ingot::kAlignment) static std::byte memory[32 * 1024];
//   ingot::Arena arena(memory);
//   auto runner = ingot::Runner::create(*plan, arena);
class Arena {
 public:
  // A position to rewind to.
  enum class Mark : std::size_t {};

  constexpr explicit Arena(std::span<std::byte> memory) : memory_(memory) {}
  // A copy would hand out the same bytes again.
  Arena(const Arena&) = delete;
  Arena& operator=(const Arena&) = delete;

  // Uninitialised bytes; `alignment` is a power of two. A failure takes nothing, and its value is
  // the capacity that would have been enough.
  Result<std::span<std::byte>> allocate(std::size_t bytes, std::size_t alignment = kAlignment);

  // Value-initialised objects, which are never destroyed.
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
  // Takes back everything allocated since `mark`.
  void rewind(Mark mark);

  std::size_t capacity_bytes() const { return memory_.size(); }
  std::size_t used_bytes() const { return used_bytes_; }
  // The most that was ever in use at once.
  std::size_t high_water_bytes() const { return high_water_bytes_; }

 private:
  std::span<std::byte> memory_;
  std::size_t used_bytes_ = 0;
  std::size_t high_water_bytes_ = 0;
};

}  // namespace ingot
