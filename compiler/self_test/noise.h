// Pseudo-random numbers for the loops that visit every element of a tensor while the compiler makes
// a self-test. The numbers come from a table, so that those loops can be vectorised.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>

#include "base/random.h"

namespace ingot {

inline constexpr std::size_t kNoiseLength = 1024;

// Returns kNoiseLength consecutive numbers from a fixed random table, starting at a position that
// `dice` chooses.
inline std::span<const std::uint32_t, kNoiseLength> draw_noise(Random& dice) {
  constexpr std::uint32_t kStarts = 4096;
  static const auto kTable = [] {
    std::array<std::uint32_t, kStarts + kNoiseLength> table{};
    Random random(7);
    for (std::uint32_t& entry : table) entry = random.next();
    return table;
  }();
  return std::span(kTable).subspan(dice.up_to(kStarts)).first<kNoiseLength>();
}

// Splits the float32 values in `floats` into pieces of at most kNoiseLength, and calls
// `visit(bytes, count, noise)` for each. `bytes` points to the piece's `count` floats, and `noise`
// to one random number for each float.
template <typename Byte, typename Visit>
void for_each_noisy_piece(std::span<Byte> floats, Random& dice, Visit visit) {
  while (floats.size() >= sizeof(float)) {
    const std::size_t count = std::min(floats.size() / sizeof(float), kNoiseLength);
    visit(floats.data(), count, draw_noise(dice).data());
    floats = floats.subspan(count * sizeof(float));
  }
}

}  // namespace ingot
