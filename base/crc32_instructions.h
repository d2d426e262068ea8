#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace ingot {

// Takes as many bytes off the front as the CPU has instructions for, and gives the remainder after
// them. The checksum is most of what opening a large plan costs.
#if defined(__x86_64__) || (defined(__aarch64__) && defined(__linux__))
std::uint32_t crc32_by_instructions(std::uint32_t remainder, std::span<const std::byte>& bytes);
#else
inline std::uint32_t crc32_by_instructions(std::uint32_t remainder,
                                           std::span<const std::byte>& /*bytes*/) {
  return remainder;
}
#endif

}  // namespace ingot
