// Pseudo-random numbers for the loops that visit every element of a rehearsal. They come from a
// table, so that those loops can be vectorised.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>

#include "base/random.h"

namespace ingot {

inline constexpr std::size_t kNoiseLength = 1024;

// A stretch of the table that starts at a random place.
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

// Calls `visit(bytes, count, noise)` for consecutive pieces of some floats.
template <typename Byte, typename Visit>
void for_each_noisy_piece(std::span<Byte> floats, Random& dice, Visit visit) {
  while (floats.size() >= sizeof(float)) {
    const std::size_t count = std::min(floats.size() / sizeof(float), kNoiseLength);
    visit(floats.data(), count, draw_noise(dice).data());
    floats = floats.subspan(count * sizeof(float));
  }
}

}  // namespace ingot
