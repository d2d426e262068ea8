// Finds duplicate constants by checksum, and aligns new ones for the target.
#include "compiler/program/constant_pool.h"

#include <ingot/kernel.h>

#include <ingot/crc32.h>

#include <cstring>

#include "base/rounding.h"
#include "host/error.h"

namespace ingot {

fb::Operand ConstantPool::add(std::span<const std::byte> bytes) {
  if (bytes.empty()) return {0, 0, fb::Region::Constants};
  const std::uint32_t checksum = crc32(bytes);
  for (auto [same, end] = by_checksum_.equal_range(checksum); same != end; ++same) {
    const fb::Operand& stored = same->second;
    if (stored.bytes() == bytes.size() &&
        std::memcmp(&constants_[stored.offset()], bytes.data(), bytes.size()) == 0)
      return stored;
  }
  // Leave 128 MiB of the maximum plan size for the parts of the plan that are not constants.
  constexpr std::size_t kMostBytes = kMaxRegionBytes - (std::size_t{1} << 27);
  const std::size_t offset = round_up(constants_.size(), target_.alignment_for(bytes.size()));
  require(offset + bytes.size() <= kMostBytes,
          "its weights are larger than the {} bytes that a plan can hold", kMostBytes);
  constants_.resize(offset + bytes.size());
  std::memcpy(&constants_[offset], bytes.data(), bytes.size());
  const fb::Operand operand(static_cast<std::uint32_t>(offset),
                            static_cast<std::uint32_t>(bytes.size()), fb::Region::Constants);
  by_checksum_.emplace(checksum, operand);
  return operand;
}

}  // namespace ingot
