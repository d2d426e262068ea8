// Computes CRC-32 with look-up tables, for the bytes that the CPU's own instructions leave over.
#include <ingot/crc32.h>

#include <array>
#include <cstring>
#include <memory>

#include "base/crc32_instructions.h"

namespace ingot {
namespace {

// The number of bytes that one round of table look-ups consumes. Each of those bytes needs a 1 KiB
// table, so microcontrollers use only one, to save flash.
#if defined(__ARM_ARCH_PROFILE) && __ARM_ARCH_PROFILE == 'M'
constexpr std::size_t kSlices = 1;
#else
constexpr std::size_t kSlices = 16;
#endif

// `kTables[s][b]` is the CRC remainder of the byte b followed by s zero bytes.
constexpr auto kTables = [] {
  constexpr std::uint32_t kPolynomial = 0xEDB8'8320;
  std::array<std::array<std::uint32_t, 256>, kSlices> tables{};
  for (std::uint32_t byte = 0; byte < 256; ++byte) {
    std::uint32_t remainder = byte;
    for (auto& table : tables) {
      for (int bit = 0; bit < 8; ++bit)
        remainder = (remainder >> 1) ^ ((remainder & 1) * kPolynomial);
      table[byte] = remainder;
    }
  }
  return tables;
}();

template <std::size_t kBytes>
std::uint32_t consume(std::uint32_t crc, const std::byte* bytes) {
  std::uint32_t next = 0;
#pragma GCC unroll 16
  for (std::size_t i = 0; i < kBytes; ++i) {
    next ^= kTables[kBytes - 1 - i][(crc ^ std::to_integer<std::uint32_t>(bytes[i])) & 0xFF];
    crc >>= 8;
  }
  return next ^ crc;
}

}  // namespace

std::uint32_t crc32(std::span<const std::byte> bytes, std::uint32_t previous) {
  std::uint32_t crc = crc32_by_instructions(~previous, bytes);
  if constexpr (kSlices == 1) {
    // Once the address is aligned, load four bytes at a time and pass them through the single table
    // one after another.
    for (; !bytes.empty() && reinterpret_cast<std::uintptr_t>(bytes.data()) % 4 != 0;
         bytes = bytes.subspan(1))
      crc = consume<1>(crc, bytes.data());
    const std::size_t words = bytes.size() / 4;
#pragma GCC unroll 2
    for (std::size_t at = 0; at < words; ++at) {
      std::uint32_t word = 0;
      std::memcpy(&word, std::assume_aligned<4>(bytes.data()) + 4 * at, sizeof word);
      crc ^= word;
#pragma GCC unroll 4
      for (int i = 0; i < 4; ++i) crc = kTables[0][crc & 0xFF] ^ crc >> 8;
    }
    bytes = bytes.subspan(4 * words);
  }
  for (; kSlices > 1 && bytes.size() >= kSlices; bytes = bytes.subspan(kSlices))
    crc = consume<kSlices>(crc, bytes.data());
  for (const std::byte& byte : bytes) crc = consume<1>(crc, &byte);
  return ~crc;
}

}  // namespace ingot
