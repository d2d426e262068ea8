// The CRC-32 checksum, which protects plans and is the self-test's hash.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace ingot {

// Returns the CRC-32 of `bytes`, as zlib and Ethernet define it. To continue a checksum over more
// bytes, pass the earlier result as `previous`.
std::uint32_t crc32(std::span<const std::byte> bytes, std::uint32_t previous = 0);

}  // namespace ingot
