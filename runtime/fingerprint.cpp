// Computes the self-test's tensor fingerprints.
#include "runtime/fingerprint.h"

#include <ingot/crc32.h>

#include <algorithm>
#include <array>
#include <cstring>

#include "format/plan_generated.h"

namespace ingot {
namespace {

constexpr std::uint32_t kSign = 0x8000'0000;
constexpr std::uint32_t kInfinityBits = 0x7F80'0000;

// Converts `magnitude`, the bits of a finite float32 without its sign, to fixed point in units of
// 2^(exponent - kFractionBits). The result is less than 2^31.
std::uint32_t to_fixed(std::uint32_t magnitude, int exponent) {
  const auto biased = static_cast<int>(magnitude >> 23);
  // Subnormals count as zero, because some machines flush them to zero. A mask is used to avoid a
  // data-dependent branch.
  const std::uint32_t is_normal = 0 - static_cast<std::uint32_t>(biased != 0);
  const std::uint32_t digits = ((magnitude & 0x7F'FFFF) | 0x80'0000) & is_normal;
  const int shift = (biased - 150) - (exponent - FloatDigest::kFractionBits);
  return digits << 7 >> std::clamp(7 - shift, 0, 31);
}

}  // namespace

std::uint32_t digest_bytes(std::span<const std::byte> bytes, StridedBytes runs) {
  std::uint32_t hash = 0;
  runs.for_each(bytes, [&](std::span<const std::byte> run) { hash = crc32(run, hash); });
  return hash;
}

FloatDigest digest_floats(std::span<const std::byte> bytes, StridedBytes runs, int exponent) {
  FloatDigest digest;
  Random random(1);
  runs.for_each(bytes, [&](std::span<const std::byte> run) {
    for (; run.size() >= sizeof(float); run = run.subspan(sizeof(float))) {
      std::uint32_t bits = 0;
      std::memcpy(&bits, run.data(), sizeof bits);
      const std::uint32_t draw = random.next();
      const std::uint32_t magnitude = bits & ~kSign;
      if (magnitude >= kInfinityBits) {
        const std::array record{draw, magnitude == kInfinityBits ? bits : 0};
        digest.hash = crc32(std::as_bytes(std::span(record)), digest.hash);
        continue;
      }
      constexpr std::uint32_t kHalf = FloatDigest::kMaxWeight / 2;
      const std::uint64_t term =
          std::uint64_t{to_fixed(magnitude, exponent)} * (kHalf + draw % kHalf);
      const std::uint64_t negates = 0 - std::uint64_t{(bits ^ draw) >> 31};
      digest.sum += (term ^ negates) - negates;
    }
  });
  return digest;
}

}  // namespace ingot
