// Generates the self-test's pseudo-random data, which is bit-identical on every machine.
#pragma once

#include <ingot/type.h>

#include <compare>
#include <cstddef>
#include <cstdint>
#include <span>

#include "base/random.h"

namespace ingot {

// The integers from `low` to `low + spread` inclusive. For a floating-point tensor, each integer is
// multiplied by 2^exponent.
struct ValueRange {
  std::int32_t low = 0;
  std::uint32_t spread = 0;
  std::int8_t exponent = 0;

  auto operator<=>(const ValueRange&) const = default;
};

// Fills `tensor` with random values from `range`. Only integer arithmetic is used, so every machine
// produces the same bits. Floating-point values are truncated to the precision of `type`, and
// `range` must give only normal numbers or zero.
void fill_random(std::span<std::byte> tensor, Type type, const ValueRange& range, Random& random);

// Zeroes runs of 16 to 63 consecutive elements, with gaps between the runs. The first run starts at
// element 0, and the tensor's last element is never zeroed.
void clear_patches(std::span<std::byte> tensor, std::size_t element_bytes, Random& random);

// Fills `tensor` with elements chosen at random from `palette`, which must not be empty.
void fill_with_picks(std::span<std::byte> tensor, std::size_t element_bytes,
                     std::span<const std::byte> palette, Random& random);

}  // namespace ingot
