// Follows the tables of a 32-bit ELF file, as the System V ABI lays them out.
#include "tools/device/elf_file.h"

#include <algorithm>
#include <array>
#include <cstring>

#include "host/error.h"
#include "host/os/file.h"

namespace ingot::tools {
namespace {

struct ElfHeader {
  static constexpr std::string_view kMagic = "\177ELF\1\1";  // With 32 bits, and little-endian.
  static constexpr std::uint16_t kArm = 40;
  static constexpr std::uint16_t kRiscv = 243;

  std::array<char, 16> identity;
  std::uint16_t type, machine;
  std::uint32_t version, entry, segments_offset, sections_offset, flags;
  std::uint16_t own_bytes, segment_bytes, segment_count, section_bytes, section_count, names;
};

struct ElfSegment {
  static constexpr std::uint32_t kLoaded = 1;

  std::uint32_t type, offset, address, physical_address, file_bytes, memory_bytes, flags, alignment;
};

struct ElfSection {
  static constexpr std::uint32_t kSymbols = 2;

  std::uint32_t name, type, flags, address, offset, bytes, link, info, alignment, entry_bytes;
};

struct ElfSymbol {
  std::uint32_t name, value, bytes, kind_and_section;
};

static_assert(sizeof(ElfHeader) == 52 && sizeof(ElfSegment) == 32 && sizeof(ElfSection) == 40);

}  // namespace

std::span<const std::byte> ElfFile::part(std::uint64_t offset, std::uint64_t size) const {
  require(offset + size <= bytes_.size(), "{} is truncated or damaged", path_.string());
  return std::span(bytes_).subspan(offset, size);
}

template <typename T>
T ElfFile::read(std::uint64_t offset) const {
  T value;
  std::memcpy(&value, part(offset, sizeof value).data(), sizeof value);
  return value;
}

ElfFile::ElfFile(const std::filesystem::path& path) : path_(path), bytes_(read_file(path)) {
  const ElfHeader header = bytes_.size() >= sizeof header ? read<ElfHeader>(0) : ElfHeader{};
  require(std::string_view(header.identity.data(), ElfHeader::kMagic.size()) == ElfHeader::kMagic &&
              (header.machine == ElfHeader::kArm || header.machine == ElfHeader::kRiscv),
          "{} is not an ELF file for a 32-bit ARM or RISC-V", path.string());
}

std::map<std::uint32_t, Bytes> ElfFile::segments() const {
  const auto header = read<ElfHeader>(0);
  std::map<std::uint32_t, Bytes> segments;
  for (std::uint64_t i = 0; i < header.segment_count; ++i) {
    const auto segment = read<ElfSegment>(header.segments_offset + i * header.segment_bytes);
    if (segment.type == ElfSegment::kLoaded && segment.file_bytes != 0)
      segments[segment.physical_address] = to_bytes(part(segment.offset, segment.file_bytes));
  }
  return segments;
}

std::map<std::string, std::uint32_t> ElfFile::symbols() const {
  const auto header = read<ElfHeader>(0);
  const auto section = [&](std::uint64_t index) {
    return read<ElfSection>(header.sections_offset + index * header.section_bytes);
  };
  std::map<std::string, std::uint32_t> symbols;
  for (std::uint32_t i = 0; i < header.section_count; ++i) {
    const ElfSection table = section(i);
    if (table.type != ElfSection::kSymbols) continue;
    const auto bytes = part(section(table.link).offset, section(table.link).bytes);
    const std::string_view names(reinterpret_cast<const char*>(bytes.data()), bytes.size());
    for (std::uint64_t at = 0; at < table.bytes; at += sizeof(ElfSymbol)) {
      const auto symbol = read<ElfSymbol>(table.offset + at);
      const std::string_view name = names.substr(std::min<std::size_t>(symbol.name, names.size()));
      symbols.emplace(name.substr(0, name.find('\0')), symbol.value);
    }
  }
  return symbols;
}

}  // namespace ingot::tools
