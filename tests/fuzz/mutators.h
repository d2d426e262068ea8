// Changes that keep a file's structure, and so reach further than libFuzzer's own.
#pragma once

#include <cstddef>
#include <cstdint>
#include <random>
#include <span>

namespace ingot::fuzz {

// Small, or at the edge of some type.
inline std::int64_t awkward_number(std::minstd_rand& random) {
  const auto small = static_cast<std::int64_t>(random() % 12) - 3;
  if (random() % 2 == 0) return small;
  constexpr unsigned kBits[] = {7, 8, 15, 16, 24, 30, 31, 32, 62, 63};
  const std::uint64_t power = std::uint64_t{1} << kBits[random() % std::size(kBits)];
  return static_cast<std::int64_t>((random() % 4 == 0 ? -power : power) + random() % 3 - 1);
}

// Each changes the first `size` bytes of `room`, and returns their new number, or zero to decline.
using Mutator = std::size_t(std::span<std::uint8_t> room, std::size_t size,
                            std::minstd_rand& random);
// Of an ONNX model.
Mutator mutate_field;

}  // namespace ingot::fuzz
