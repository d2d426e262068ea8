// A short digest of a tensor, which the compiler stores and the device computes again. It takes
// integer arithmetic alone, so it does not depend on the FPU that it helps to test. Plans depend on
// every detail of it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "base/random.h"

namespace ingot {

class Runner;

// The bytes that count: the first `run_bytes` of every `stride_bytes`, or all if those are zero.
struct Runs {
  std::uint32_t run_bytes = 0;
  std::uint32_t stride_bytes = 0;

  template <typename Byte, typename Visit>
  void for_each(std::span<Byte> bytes, Visit visit) const {
    if (stride_bytes == 0) return visit(bytes);
    for (std::size_t at = 0; at + run_bytes <= bytes.size(); at += stride_bytes) {
      visit(bytes.subspan(at, run_bytes));
    }
  }
};

// The CRC-32 of the bytes.
std::uint32_t digest_bytes(std::span<const std::byte> bytes, Runs runs);

// The CRC-32 of a runner's outputs, and that of its outputs and then its state.
std::uint32_t digest_outputs(const Runner& runner);
std::uint32_t digest_outputs_and_state(const Runner& runner);

// Each finite float32 is truncated to a multiple of 2^(exponent - kFractionBits) and multiplied by
// a pseudo-random weight of either sign, from kMaxWeight / 2 to kMaxWeight. Rounding errors then
// add up as the square root of their number, while one wrong element shows in full.
struct FloatDigest {
  static constexpr int kFractionBits = 24;
  static constexpr std::int32_t kMaxWeight = 1 << 8;

  std::uint64_t sum = 0;   // Modulo 2^64.
  std::uint32_t hash = 0;  // Of the positions of NaNs and of each infinity.
};
FloatDigest digest_floats(std::span<const std::byte> bytes, Runs runs, int exponent);

}  // namespace ingot
