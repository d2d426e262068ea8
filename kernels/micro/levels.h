// The arithmetic of TFLite Micro's audio front end on one level, as micro.fbs describes it.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>

#include "kernels/micro/micro_generated.h"

namespace ingot::kernels::micro {

inline constexpr std::uint32_t kGainEntries = 125;
inline constexpr std::uint32_t kLogEntries = 129;

// Returns the square root to the nearest integer, except that it does not round up to 2^16 or 2^32.
inline std::uint32_t rounded_root(std::uint64_t x) {
  std::uint32_t root = 0;
  for (std::uint32_t bit = x == 0 ? 0 : 1U << (63 - std::countl_zero(x)) / 2; bit != 0; bit >>= 1) {
    if (std::uint64_t{root | bit} * (root | bit) <= x) root |= bit;
  }
  const bool is_top = root == UINT16_MAX || root == UINT32_MAX;
  return root + (x - std::uint64_t{root} * root > root && !is_top ? 1 : 0);
}

inline std::uint32_t next_estimate(const fb::Noise& p, std::uint32_t level, std::uint32_t estimate,
                                   bool is_odd) {
  level <<= p.extra_bits() % 32;
  const std::uint64_t sum = std::uint64_t{level} * (is_odd ? p.odd_new() : p.even_new()) +
                            std::uint64_t{estimate} * (is_odd ? p.odd_old() : p.even_old());
  estimate = static_cast<std::uint32_t>(sum >> p.fraction_bits() % 64);
  return p.falls_at_once() ? std::min(estimate, level) : estimate;
}

inline std::uint32_t without_noise(const fb::Noise& p, std::uint32_t level,
                                   std::uint32_t estimate) {
  const std::uint32_t fine = level << p.extra_bits() % 32;
  const auto least =
      static_cast<std::uint32_t>(std::uint64_t{level} * p.least_share() >> p.fraction_bits() % 64);
  return std::max((fine - std::min(estimate, fine)) >> p.extra_bits() % 32, least);
}

// The table has the gains for 0 and 1, and then four entries for each octave of the estimate: the
// coefficients of a parabola, and one that is not used.
inline std::int16_t gain_for(std::uint32_t estimate, const std::int16_t* table) {
  if (estimate < 2) return table[estimate];
  const int zeros = std::countl_zero(estimate);
  const std::int16_t* parabola = table + 4 * (30 - zeros) + 2;
  const auto within = static_cast<std::int32_t>(estimate << zeros >> 21 & 0x3FF);
  const std::int32_t slope = (parabola[2] * within >> 5) + parabola[1] * 32;
  const std::uint32_t rise = static_cast<std::uint32_t>(slope) * static_cast<std::uint32_t>(within);
  return static_cast<std::int16_t>(parabola[0] +
                                   (static_cast<std::int32_t>(rise + (1 << 14)) >> 15));
}

// Compresses the amplified level x, which is in Q12, to x * x / 4 below 2 and to x - 1 above, in
// Q6.
inline std::uint32_t amplified(std::uint32_t level, std::int16_t gain, std::uint32_t shift) {
  const auto factor = static_cast<std::uint32_t>(gain);
  const auto x = static_cast<std::uint32_t>(std::uint64_t{level} * factor >> shift % 64);
  return x < 2 << 12 ? x * x >> 20 : (x >> 6) - (1 << 6);
}

inline std::uint32_t scaled_log(std::uint32_t x, std::uint32_t scale, const std::int16_t* table) {
  if (x <= 1) return 0;
  constexpr std::uint32_t kLn2 = 45426;  // In Q16, as all numbers here are.
  const auto zeros = static_cast<std::uint32_t>(std::countl_zero(x));
  const std::uint32_t fraction = x << zeros >> 15 & 0xFFFF;
  const std::int16_t* entry = table + (fraction >> 9);
  const std::int32_t bulge =
      entry[0] + ((entry[1] - entry[0]) * static_cast<std::int32_t>(fraction % 512) >> 16);
  const std::uint32_t binary = ((31 - zeros) << 16) + fraction + static_cast<std::uint32_t>(bulge);
  const auto natural = static_cast<std::uint32_t>((std::uint64_t{kLn2} * binary + (1 << 15)) >> 16);
  return std::min<std::uint32_t>((scale * natural + (1 << 15)) >> 16, INT16_MAX);
}

}  // namespace ingot::kernels::micro
