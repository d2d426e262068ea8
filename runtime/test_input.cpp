// Fills tensors with the self-test's pseudo-random data.
#include "runtime/test_input.h"

#include <bit>
#include <cstring>

namespace ingot {
namespace {

// Returns the bits of value * 2^exponent in the IEEE 754 format that has the given field widths.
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

// One-byte elements have their own loop, because calling a microcontroller's memcpy for each
// element would take longer than running the step under test. The generator is copied to a local
// variable so that it can stay in a register.
void fill_random(std::span<std::byte> tensor, Type type, const ValueRange& range, Random& random) {
  const std::size_t size = element_bytes(type);
  Random dice = random;
  const auto draw = [&dice, range] {
    return static_cast<std::uint32_t>(range.low) + dice.up_to(range.spread);
  };
  if (size == 1) {
    for (std::byte& byte : tensor) byte = static_cast<std::byte>(draw());
  } else {
    for (; tensor.size() >= size; tensor = tensor.subspan(size)) {
      const std::uint64_t bits = encode(static_cast<std::int32_t>(draw()), range.exponent, type);
      // With a constant size, the compiler inlines the memcpy for the common four-byte case.
      size == 4 ? std::memcpy(tensor.data(), &bits, 4) : std::memcpy(tensor.data(), &bits, size);
    }
  }
  random = dice;
}

void clear_patches(std::span<std::byte> tensor, std::size_t element_bytes, Random& random) {
  for (std::size_t at = 0;;) {
    const std::size_t size = (16 + random.up_to(47)) * element_bytes;
    if (at + size >= tensor.size()) return;
    std::memset(&tensor[at], 0, size);
    at += 2 * size;
  }
}

void fill_with_picks(std::span<std::byte> tensor, std::size_t element_bytes,
                     std::span<const std::byte> palette, Random& random) {
  const auto last = static_cast<std::uint32_t>(palette.size() / element_bytes - 1);
  Random dice = random;
  const std::byte* from = nullptr;
  std::size_t left = 0;
  for (std::byte& byte : tensor) {
    if (left == 0) {
      left = element_bytes;
      from = &palette[dice.up_to(last) * element_bytes];
    }
    byte = *from++;
    --left;
  }
  random = dice;
}

}  // namespace ingot
