// The header at the start of a plan, and the checksum that covers the whole plan.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

namespace ingot {

// The first 20 bytes of a plan, whose layout never changes. The first two fields are those of any
// FlatBuffer. The others occupy bytes that FlatBuffers treats as padding, so a plan is also an
// ordinary FlatBuffer.
struct Header {
  static constexpr std::array<char, 4> kIdentifier{'I', 'N', 'G', 'T'};

  std::uint32_t root_offset;
  std::array<char, 4> identifier;
  std::uint32_t format_version;
  std::uint32_t plan_bytes;
  std::uint32_t checksum;
};

// Returns a copy of the header. `plan` must point to at least `sizeof(Header)` bytes.
Header read_header(const std::byte* plan);

// Returns the CRC-32 of the whole plan, skipping the four bytes of `Header::checksum` itself.
std::uint32_t plan_checksum(std::span<const std::byte> plan);

}  // namespace ingot
