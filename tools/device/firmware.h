// Builds a flash image from a bare-metal monitor and a plan, as Intel HEX or as a raw binary.
#pragma once

#include <ingot/plan.h>

#include <filesystem>
#include <map>
#include <string>

#include "host/bytes.h"
#include "tools/device/capacity.h"

namespace ingot::tools {

// The contents of a flash image: blocks of bytes, keyed by their start address.
using Image = std::map<std::uint32_t, Bytes>;

// A bare-metal monitor's ELF file. Symbols from the platform's sections.ld give the addresses of
// the monitor's two plan slots and of its free RAM.
class Firmware {
 public:
  explicit Firmware(const std::filesystem::path& path);

  bool has_key() const;
  // Returns the room for a plan, without that for its trailer.
  Capacity capacity() const;
  // Returns a flash image with the monitor, and with `plan` committed in the first slot. The image
  // blanks the second slot's commit record, so that a plan left there by an earlier update cannot
  // boot instead. Throws if the plan does not fit, or if the monitor has a key that does not
  // accept `trailer`.
  Image image_with(const Plan& plan, std::span<const std::byte> trailer) const;

 private:
  void check_signature(std::span<const std::byte> file) const;
  std::uint32_t address_of(const std::string& symbol) const;

  std::filesystem::path path_;
  Image code_;
  std::map<std::string, std::uint32_t> symbols_;
};

Bytes to_intel_hex(const Image& image);
// Returns `image` as raw bytes from its lowest address on, with 0xFF in the gaps. Throws if a block
// starts 16 MiB or more above that address, which suggests a separate memory.
Bytes to_binary(const Image& image);

}  // namespace ingot::tools
