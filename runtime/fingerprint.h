// Fingerprints: short digests of tensors, which the compiler stores in a plan and the self-test
// recomputes on the device. They use only integer arithmetic, so they do not depend on the FPU that
// they help to test. Existing plans depend on every detail of these definitions.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "base/random.h"

namespace ingot {

// Selects the bytes of a tensor that a digest covers: the first `run_bytes` of every
// `stride_bytes`. If `stride_bytes` is zero, the digest covers all the bytes.
struct StridedBytes {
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

// Returns the CRC-32 of the parts of `bytes` that `runs` selects.
std::uint32_t digest_bytes(std::span<const std::byte> bytes, StridedBytes runs);

// A digest of float32 values that can be compared within a tolerance. Each finite value is
// truncated to a multiple of 2^(exponent - kFractionBits), multiplied by a pseudo-random weight,
// and added to `sum`. A weight has a random sign, and a magnitude from kMaxWeight / 2 to
// kMaxWeight. The rounding errors of n values then grow only as sqrt(n), while a single wrong
// element shifts the sum by its full weighted error.
struct FloatDigest {
  static constexpr int kFractionBits = 24;
  static constexpr std::int32_t kMaxWeight = 1 << 8;

  std::uint64_t sum = 0;   // The weighted sum of the finite values, modulo 2^64.
  std::uint32_t hash = 0;  // A hash of the positions of the NaNs, +infinities and -infinities.
};
FloatDigest digest_floats(std::span<const std::byte> bytes, StridedBytes runs, int exponent);

}  // namespace ingot
