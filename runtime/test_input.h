#pragma once

#include <ingot/type.h>

#include <compare>
#include <cstddef>
#include <cstdint>
#include <span>

#include "base/random.h"

namespace ingot {

// The integers from `low` to `low + spread`; for floating-point types, times 2^exponent.
struct ValueRange {
  std::int32_t low = 0;
  std::uint32_t spread = 0;
  std::int8_t exponent = 0;

  auto operator<=>(const ValueRange&) const = default;
};

// Fills a tensor from the range, with integer arithmetic alone, so that every machine gets the same
// bits. Floats lose the digits that they cannot hold, and must be normal or zero.
void fill_random(std::span<std::byte> tensor, Type type, const ValueRange& range, Random& random);

// Clears stretches of 16 to 63 elements. The first starts the tensor, and none ends it.
void clear_patches(std::span<std::byte> tensor, std::size_t element_bytes, Random& random);

// Fills a tensor with random picks from the elements of a palette, which has at least one.
void fill_with_picks(std::span<std::byte> tensor, std::size_t element_bytes,
                     std::span<const std::byte> palette, Random& random);

}  // namespace ingot
