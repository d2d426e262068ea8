// The first bytes of a plan, and the checksum that covers it.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

namespace ingot {

// The first two fields are those of any FlatBuffer and the rest lie in what FlatBuffers takes for
// padding, so a plan is also an ordinary FlatBuffer. The layout never changes.
struct Header {
  static constexpr std::array<char, 4> kIdentifier{'I', 'N', 'G', 'T'};

  std::uint32_t root_offset;
  std::array<char, 4> identifier;
  std::uint32_t format_version;
  std::uint32_t plan_bytes;
  std::uint32_t checksum;
};

// Requires at least a header's bytes.
Header read_header(const std::byte* plan);

// The CRC-32 of the whole plan but for the checksum's own four bytes.
std::uint32_t plan_checksum(std::span<const std::byte> plan);

}  // namespace ingot
