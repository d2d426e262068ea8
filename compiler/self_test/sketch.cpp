// Computes count sketches, and converts a distance between two results into a digest's tolerance.
#include "compiler/self_test/sketch.h"

#include <ingot/crc32.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <numeric>

#include "compiler/self_test/noise.h"

namespace ingot {

namespace {

constexpr std::uint32_t kSignBit = 0x8000'0000;
constexpr std::int32_t kInfinityBits = 0x7F80'0000;

std::int32_t magnitude_of(std::uint32_t bits) {
  return static_cast<std::int32_t>(bits & ~kSignBit);
}

}  // namespace

Sketch::Sketch(std::span<const std::byte> bytes, StridedBytes runs) {
  Random dice(1);
  Sums sums{};
  runs.for_each(bytes, [&](std::span<const std::byte> run) {
    for_each_noisy_piece(run, dice, [&](const std::byte* piece, std::size_t count, auto noise) {
      add(piece, count, noise, sums);
    });
  });
  sums_.assign(sums.begin(), sums.begin() + std::min(count_, kSums));
}

// Adds each of the `count` floats to one of the sums, with a pseudo-random sign. Because of the
// signs, the squared difference between two sketches' sums equals, on average, the sum of the
// squared differences between their values.
void Sketch::add(const std::byte* floats, std::size_t count, const std::uint32_t* noise,
                 Sums& sums) {
  std::array<std::uint32_t, kNoiseLength> bits;
  std::memcpy(bits.data(), floats, count * sizeof(float));
  const auto find_largest = [&] {
    std::int32_t largest = 0;
    for (std::size_t i = 0; i < count; ++i) largest = std::max(largest, magnitude_of(bits[i]));
    return largest;
  };
  std::int32_t largest = find_largest();
  if (largest >= kInfinityBits) {
    for (std::size_t i = 0; i < count; ++i) {
      if (magnitude_of(bits[i]) < kInfinityBits) continue;
      const std::uint32_t kind = magnitude_of(bits[i]) == kInfinityBits ? bits[i] : 0;
      const std::array<std::uint64_t, 2> record{count_ + i, kind};
      nonfinite_ = crc32(std::as_bytes(std::span(record)), nonfinite_);
      bits[i] = 0;
    }
    largest = find_largest();
  }
  largest_ = std::max(largest_, std::bit_cast<float>(largest));

  const auto signed_value = [&](std::size_t i) {
    return std::bit_cast<float>(bits[i] ^ (noise[i] & kSignBit));
  };
  std::size_t i = 0;
  for (; i + kSums <= count; i += kSums) {
    for (std::size_t j = 0; j < kSums; ++j) sums[j] += signed_value(i + j);
  }
  for (; i < count; ++i) sums[(count_ + i) % kSums] += signed_value(i);
  count_ += count;
}

double Sketch::distance_to(const Sketch& other) const {
  double squares = 0;
  for (std::size_t i = 0; i < sums_.size(); ++i)
    squares += (sums_[i] - other.sums_[i]) * (sums_[i] - other.sums_[i]);
  return std::sqrt(squares);
}

double Sketch::typical() const {
  return std::sqrt(std::inner_product(sums_.begin(), sums_.end(), sums_.begin(), 0.0) /
                   static_cast<double>(count_));
}

int exponent_above(float magnitude) {
  return std::ilogb(std::clamp(magnitude, 0x1p-100F, 0x1p126F)) + 1;
}

double tolerance_for(double distance, std::size_t count, int exponent) {
  constexpr double kStandardDeviations = 8;
  // The digest truncates each element to fixed point, which adds an error of up to one unit for
  // each element. Those errors add up to about sqrt(count) units.
  return kStandardDeviations * (std::ldexp(distance, FloatDigest::kFractionBits - exponent) +
                                std::sqrt(static_cast<double>(count)));
}

}  // namespace ingot
