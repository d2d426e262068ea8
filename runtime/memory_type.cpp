// Finds a Cortex-M's memory types from its default memory map and its MPU regions.
#include "runtime/memory_type.h"

#include <algorithm>
#include <cstdint>

#if defined(INGOT_HAS_MEMORY_TYPES)
namespace ingot {
namespace {

// Registers of the System Control Space.
constexpr std::uintptr_t kCcr = 0xE000'ED14;
constexpr std::uintptr_t kIdMmfr0 = 0xE000'ED50;
constexpr std::uintptr_t kMpuType = 0xE000'ED90;
constexpr std::uintptr_t kMpuCtrl = 0xE000'ED94;
constexpr std::uintptr_t kMpuRnr = 0xE000'ED98;
constexpr std::uintptr_t kMpuRbar = 0xE000'ED9C;
constexpr std::uintptr_t kMpuRasr = 0xE000'EDA0;  // ARMv8-M has MPU_RLAR at this address.
constexpr std::uintptr_t kMpuMair = 0xE000'EDC0;  // MAIR0 and MAIR1, which only ARMv8-M has.

constexpr std::uint32_t kUnalignTrp = 1U << 3;
constexpr std::uint32_t kEnable = 1;

volatile std::uint32_t& system_register(std::uintptr_t address) {
  return *reinterpret_cast<volatile std::uint32_t*>(address);  // NOLINT(performance-no-int-to-ptr)
}

constexpr std::uint32_t field(std::uint32_t word, std::uint32_t first_bit, std::uint32_t bits) {
  return word >> first_bit & ((1U << bits) - 1);
}

// Handler mode is always privileged. Thread mode is privileged unless CONTROL.nPRIV is set.
bool is_privileged() {
  std::uint32_t exception = 0;
  std::uint32_t control = 0;
  asm volatile("mrs %0, ipsr\n mrs %1, control" : "=r"(exception), "=r"(control));
  return exception != 0 || (control & 1) == 0;
}

struct MpuRegion {
  std::uint32_t base;
  std::uint32_t attributes;
};

// Reads the registers of MPU region `number`. Interrupts are masked meanwhile, because an RTOS may
// select a different region on any task switch.
MpuRegion read_mpu_region(std::uint32_t number) {
  std::uint32_t mask = 0;
  asm volatile("mrs %0, primask\n cpsid i" : "=r"(mask)::"memory");
  const std::uint32_t selected = system_register(kMpuRnr);
  system_register(kMpuRnr) = number;
  const MpuRegion region{system_register(kMpuRbar) & ~31U, system_register(kMpuRasr)};
  system_register(kMpuRnr) = selected;
  asm volatile("msr primask, %0" ::"r"(mask) : "memory");
  return region;
}

// An inclusive address range that is known to have a single memory type, and whether that type is
// Normal.
struct TypedRange {
  std::uint32_t first;
  std::uint32_t last;
  bool is_normal;

  // Returns the range that starts at `address` in the default memory map. That map has eight 512
  // MiB areas, of which Code, SRAM and the two external RAM areas are Normal memory.
  static TypedRange by_default(std::uint32_t address) {
    return {address, address | 0x1FFF'FFFF, field(0b0001'1011, address >> 29, 1) != 0};
  }

  // Updates the range for one enabled MPU region. The range takes the region's type if it starts
  // inside the region, and is cut short at the region's next boundary. Regions must be applied in
  // ascending order, because the highest-numbered region wins where they overlap.
  void apply(const MpuRegion& region) {
    if (first < region.base) {
      last = std::min(last, region.base - 1);
      return;
    }
    // Code built for an M4 can also run on an M33, so the kind of MPU is read at run time. This
    // branch decodes an ARMv8-M region.
    const std::uint32_t a = region.attributes;
    if (field(system_register(kIdMmfr0), 4, 4) >= 4) {
      if (first > (a | 31)) return;
      last = std::min(last, a | 31);
      const std::uint32_t index = field(a, 1, 3);
      is_normal = field(system_register(kMpuMair + (index & 4)), index % 4 * 8 + 4, 4) != 0;
      return;
    }
    // An ARMv7-M region has 2^(SIZE + 1) bytes, in eight subregions that can each be disabled.
    const std::uint32_t subregion_bits = field(a, 1, 5) - 2;
    const std::uint32_t subregion = (first - region.base) >> subregion_bits;
    if (subregion >= 8) return;
    last = std::min(last, first | ((1U << subregion_bits) - 1));
    if (field(a, 8 + subregion, 1) != 0) return;
    // If the TEX field is 0, the memory is Normal only if the C bit is set. TEX 2 is Device memory,
    // TEX 3 is reserved, and the other values are Normal memory.
    const std::uint32_t tex = field(a, 19, 3);
    is_normal = tex == 0 ? field(a, 17, 1) != 0 : tex / 2 != 1;
  }
};

}  // namespace

bool allows_unaligned_access(std::span<const std::byte> bytes) {
  if (bytes.empty() || !is_privileged()) return true;
  if ((system_register(kCcr) & kUnalignTrp) != 0) return false;
  const std::uint32_t regions =
      (system_register(kMpuCtrl) & kEnable) != 0 ? field(system_register(kMpuType), 8, 8) : 0;
  const auto last = reinterpret_cast<std::uintptr_t>(&bytes.back());
  for (auto address = reinterpret_cast<std::uintptr_t>(bytes.data());;) {
    TypedRange range = TypedRange::by_default(address);
    for (std::uint32_t i = 0; i < regions; ++i) {
      const MpuRegion region = read_mpu_region(i);
      if ((region.attributes & kEnable) != 0) range.apply(region);
    }
    if (!range.is_normal || range.last >= last) return range.is_normal;
    address = range.last + 1;
  }
}

}  // namespace ingot
#endif
