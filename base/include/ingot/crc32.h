#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace ingot {

// The CRC-32 of zlib and Ethernet. To continue over more bytes, pass the result as `previous`.
std::uint32_t crc32(std::span<const std::byte> bytes, std::uint32_t previous = 0);

}  // namespace ingot
