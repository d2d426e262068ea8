// Reads a plan's header and computes its checksum.
#include "format/header.h"

#include <ingot/crc32.h>

#include <bit>
#include <cstring>

namespace ingot {

static_assert(std::endian::native == std::endian::little, "plans are read in place");
static_assert(sizeof(Header) == 20);

Header read_header(const std::byte* plan) {
  Header header{};
  std::memcpy(&header, plan, sizeof header);
  return header;
}

std::uint32_t plan_checksum(std::span<const std::byte> plan) {
  return crc32(plan.subspan(sizeof(Header)), crc32(plan.first(offsetof(Header, checksum))));
}

}  // namespace ingot
