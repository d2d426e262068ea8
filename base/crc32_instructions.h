// CRC-32 by dedicated CPU instructions. The checksum is most of the cost of opening a large plan.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace ingot {

// Continues the CRC from `remainder` over as much of `bytes` as the CPU's instructions can process,
// and returns the new remainder. The processed bytes are removed from the front of `bytes`. On a
// CPU without such instructions, nothing is processed.
#if defined(__x86_64__) || (defined(__aarch64__) && defined(__linux__))
std::uint32_t crc32_by_instructions(std::uint32_t remainder, std::span<const std::byte>& bytes);
#else
inline std::uint32_t crc32_by_instructions(std::uint32_t remainder,
                                           std::span<const std::byte>& /*bytes*/) {
  return remainder;
}
#endif

}  // namespace ingot
