#pragma once

#include <ingot/plan.h>

#include <filesystem>
#include <map>
#include <string>

#include "host/bytes.h"
#include "tools/device/capacity.h"

namespace ingot::tools {

// Bytes by the address that they go to.
using Image = std::map<std::uint32_t, Bytes>;

// A bare-metal monitor's ELF file. The symbols of platform/cortex_m/sections.ld say where its slots
// and its free RAM are.
class Firmware {
 public:
  explicit Firmware(const std::filesystem::path& path);

  Capacity capacity() const;
  // The monitor, the plan committed in the first slot, and a blank record in the second so that no
  // older update can outrank it. Throws if the plan does not fit.
  Image image_with(const Plan& plan) const;

 private:
  std::uint32_t address_of(const std::string& symbol) const;

  std::filesystem::path path_;
  Image code_;
  std::map<std::string, std::uint32_t> symbols_;
};

Bytes to_intel_hex(const Image& image);
// From the lowest address on, with 0xFF in the gaps. Throws if the image spans several memories.
Bytes to_binary(const Image& image);

}  // namespace ingot::tools
