#include "runtime/test_input.h"

#include <bit>
#include <cstring>

namespace ingot {
namespace {

// The bits of value * 2^exponent in an IEEE format.
std::uint64_t encode_float(std::int32_t value, int exponent, int exponent_bits, int fraction_bits) {
  if (value == 0) return 0;
  const auto magnitude = static_cast<std::uint64_t>(value < 0 ? -std::int64_t{value} : value);
  const int zeros = std::countl_zero(magnitude);
  const std::uint64_t fraction = (magnitude << zeros << 1) >> (64 - fraction_bits);
  const int biased = 63 - zeros + exponent + (1 << (exponent_bits - 1)) - 1;
  const std::uint64_t sign = value < 0 ? 1U : 0U;
  return (sign << exponent_bits | static_cast<std::uint64_t>(biased)) << fraction_bits | fraction;
}

std::uint64_t encode(std::int32_t value, int exponent, Type type) {
  switch (type) {
    case Type::kFloat16: return encode_float(value, exponent, 5, 10);
    case Type::kFloat32: return encode_float(value, exponent, 8, 23);
    case Type::kFloat64: return encode_float(value, exponent, 11, 52);
    default: return static_cast<std::uint64_t>(std::int64_t{value});
  }
}

}  // namespace

void fill_random(std::span<std::byte> tensor, Type type, const ValueRange& range, Random& random) {
  const std::size_t size = element_bytes(type);
  for (std::size_t at = 0; at < tensor.size(); at += size) {
    const std::uint32_t value = static_cast<std::uint32_t>(range.low) + random.up_to(range.spread);
    const std::uint64_t bits = encode(static_cast<std::int32_t>(value), range.exponent, type);
    std::memcpy(&tensor[at], &bits, size);
  }
}

}  // namespace ingot
