// Puts a plan beside a monitor's code, and encodes flash images.
#include "tools/device/firmware.h"

#include <ingot/slot_store.h>

#include <algorithm>

#include "host/error.h"
#include "host/print.h"
#include "monitor/checks.h"
#include "tools/device/elf_file.h"
#include "tools/files/key_file.h"

namespace ingot::tools {
namespace {

enum class HexRecord : std::uint8_t { kData = 0, kEnd = 1, kUpperAddress = 4 };

void add_record(std::string& text, HexRecord type, std::uint32_t address,
                std::span<const std::byte> data) {
  Bytes fields{std::byte(data.size()), std::byte(address >> 8), std::byte(address),
               std::byte(type)};
  std::ranges::copy(data, std::back_inserter(fields));
  unsigned sum = 0;
  text += ':';
  for (const std::byte field : fields) {
    sum += std::to_integer<unsigned>(field);
    fmt::format_to(std::back_inserter(text), "{:02X}", std::to_integer<unsigned>(field));
  }
  fmt::format_to(std::back_inserter(text), "{:02X}\n", -sum & 0xFF);
}

}  // namespace

Firmware::Firmware(const std::filesystem::path& path) : path_(path) {
  const ElfFile file(path);
  code_ = file.segments();
  symbols_ = file.symbols();
  require(symbols_.contains("_ZTVN5ingot9SlotStoreE"),
          "{} has no SlotStore, and so would never look at the plan; or it is stripped",
          path.string());
}

std::uint32_t Firmware::address_of(const std::string& symbol) const {
  const auto found = symbols_.find(symbol);
  require(found != symbols_.end(),
          "{} has no symbol {}; it must be a bare-metal monitor, and not stripped", path_.string(),
          symbol);
  return found->second;
}

// The linker keeps the code that checks a trailer only if the firmware makes a `PublicKey`.
bool Firmware::has_key() const {
  return std::ranges::any_of(symbols_, [](const auto& symbol) {
    return symbol.first.starts_with("_ZN5ingot9PublicKey13check_trailer");
  });
}

// Only Ingot's own monitors keep their key under a known name.
void Firmware::check_signature(std::span<const std::byte> file) const {
  const auto symbol = std::ranges::find_if(symbols_, [](const auto& entry) {
    return entry.first == "monitor_key" || entry.first == "_ZL11monitor_key";
  });
  for (const auto& [start, bytes] : code_) {
    if (symbol == symbols_.end() || symbol->second < start ||
        symbol->second - start + Key::kPublicBytes > bytes.size())
      continue;
    const auto key = std::span(bytes).subspan(symbol->second - start, Key::kPublicBytes);
    const Status status = Key::from_public_bytes(key).check(file).error();
    require(static_cast<bool>(status), "{} would not boot the plan: {}", path_.string(),
            to_string(status.code));
    return;
  }
  note(fmt::format("the key in {} was not found, so the signature is first checked at boot",
                   path_.string()));
}

Capacity Firmware::capacity() const {
  const auto size_of = [&](const std::string& region) -> std::size_t {
    return address_of(region + "_end") - address_of(region + "_begin");
  };
  return {.plan_bytes = std::min(size_of("ingot_slot0"), size_of("ingot_slot1")) -
                        SlotStore::kPlanOffset - (has_key() ? kTrailerBytes : 0),
          .ram_bytes = monitor::GuardedMemory::usable_bytes(size_of("ingot_memory")),
          // The linker keeps only the kernels in the monitor's table, so a kernel is available
          // exactly if its symbol exists.
          .has_kernel = [this](std::string_view name) {
            return symbols_.contains(fmt::format("ingot_kernel_{}", name));
          }};
}

Image Firmware::image_with(const Plan& plan, std::span<const std::byte> trailer) const {
  check_fit(plan, capacity());
  Bytes stored = to_bytes(plan.bytes());
  if (has_key()) {
    require(!trailer.empty(),
            "the plan is not signed, and {} has a key; `ingot sign PLAN --key FILE` signs it",
            path_.string());
    std::ranges::copy(trailer, std::back_inserter(stored));
    check_signature(stored);
  }
  constexpr std::byte kBlank{0xFF};
  Bytes slot = to_bytes(SlotStore::record_for(stored, 1));
  slot.resize(SlotStore::kPlanOffset, kBlank);
  std::ranges::copy(stored, std::back_inserter(slot));
  Image image = code_;
  image[address_of("ingot_slot0_begin")] = std::move(slot);
  image[address_of("ingot_slot1_begin")] = Bytes(sizeof(Flash::Block), kBlank);
  return image;
}

Bytes to_intel_hex(const Image& image) {
  std::string text;
  std::optional<std::uint32_t> upper;
  for (const auto& [first, bytes] : image) {
    for (std::size_t done = 0; done < bytes.size();) {
      const auto address = static_cast<std::uint32_t>(first + done);
      if (upper != address >> 16) {
        upper = address >> 16;
        add_record(text, HexRecord::kUpperAddress, 0,
                   std::array{std::byte(address >> 24), std::byte(address >> 16)});
      }
      const std::size_t count = std::min<std::size_t>(32 - address % 32, bytes.size() - done);
      add_record(text, HexRecord::kData, address, std::span(bytes).subspan(done, count));
      done += count;
    }
  }
  add_record(text, HexRecord::kEnd, 0, {});
  return to_bytes(text);
}

Bytes to_binary(const Image& image) {
  const std::uint32_t first = image.begin()->first;
  Bytes binary;
  for (const auto& [address, bytes] : image) {
    require(address - first < 1 << 24,
            "the monitor at {:#x} and the slot at {:#x} lie in different memories, which one "
            "binary cannot fill; write a .hex file",
            first, address);
    binary.resize(address - first, std::byte{0xFF});
    std::ranges::copy(bytes, std::back_inserter(binary));
  }
  return binary;
}

}  // namespace ingot::tools
