// Reads the segments and the symbols of a microcontroller's firmware.
#pragma once

#include <filesystem>
#include <map>
#include <string>

#include "host/bytes.h"

namespace ingot::tools {

// A little-endian ELF file for a 32-bit ARM or RISC-V. Every function throws if the file is
// damaged.
class ElfFile {
 public:
  explicit ElfFile(const std::filesystem::path& path);

  // Returns the bytes to load, keyed by their physical addresses.
  std::map<std::uint32_t, Bytes> segments() const;
  std::map<std::string, std::uint32_t> symbols() const;

 private:
  std::span<const std::byte> part(std::uint64_t offset, std::uint64_t size) const;
  template <typename T>
  T read(std::uint64_t offset) const;

  std::filesystem::path path_;
  Bytes bytes_;
};

}  // namespace ingot::tools
