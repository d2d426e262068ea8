// Helpers for board ports, which use only features of the Cortex-M core and not of a specific chip.
#pragma once

#include <ingot/slot_store.h>

#include <array>
#include <bit>
#include <cstdint>

namespace ingot::platform {

inline volatile std::uint32_t& reg(std::uintptr_t address) {
  return *reinterpret_cast<volatile std::uint32_t*>(address);  // NOLINT(performance-no-int-to-ptr)
}

// A full barrier: waits for all earlier memory accesses to complete, and stops the compiler from
// moving accesses across the call.
inline void synchronize() { asm volatile("dsb\n isb" ::: "memory"); }

// Writes `block` to `address` one 32-bit word at a time, and calls `wait` after each word.
template <typename Wait>
void store_words(const std::byte* address, const Flash::Block& block, Wait wait) {
  auto at = reinterpret_cast<std::uintptr_t>(address);
  for (const std::uint32_t word : std::bit_cast<std::array<std::uint32_t, 8>>(block)) {
    reg(at) = word;
    synchronize();
    wait();
    at += sizeof word;
  }
}

// Sleeps until `is_ready()` returns true. The peripheral must raise interrupt `number` when it
// becomes ready. The interrupt only wakes the core, and no handler runs.
template <typename Condition>
void sleep_until(std::uint32_t number, Condition is_ready) {
  constexpr std::uintptr_t kSetEnable = 0xE000'E100;
  constexpr std::uintptr_t kClearEnable = 0xE000'E180;
  constexpr std::uintptr_t kClearPending = 0xE000'E280;
  const std::uintptr_t word = number / 32 * 4;
  const std::uint32_t bit = 1U << number % 32;
  while (!is_ready()) {
    asm volatile("cpsid i" ::: "memory");
    reg(kClearPending + word) = bit;
    reg(kSetEnable + word) = bit;
    if (!is_ready()) asm volatile("dsb\n wfi" ::: "memory");
    reg(kClearEnable + word) = bit;
    synchronize();
    asm volatile("cpsie i" ::: "memory");
  }
}

// Reads one block of a plan slot. Returns false if the read raises a fault or an NMI, as a partly
// written word of flash with ECC does. On some chips the exception repeats until a chip-specific
// register is cleared. In that case the board restarts once, and the whole slot is then treated as
// unreadable until it is erased.
bool read_catching_faults(const std::byte* address, Flash::Block& block);
// Marks a slot as readable again if `erased` is the address of its first sector. `BareMetalBoard`
// calls this after every erase.
void forget_read_faults(const std::byte* erased);

// A cycle counter for chips that have a SysTick timer. The interrupt handler `on_systick` extends
// the 24-bit timer to 64 bits.
void start_systick();
std::uint64_t systick_cycles();
void on_systick();

}  // namespace ingot::platform
