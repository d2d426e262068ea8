// What every Cortex-M has, for the ports.
#pragma once

#include <ingot/slot_store.h>

#include <array>
#include <bit>
#include <cstdint>

namespace ingot::platform {

inline volatile std::uint32_t& reg(std::uintptr_t address) {
  return *reinterpret_cast<volatile std::uint32_t*>(address);  // NOLINT(performance-no-int-to-ptr)
}

// Completes all earlier accesses, and keeps the compiler from moving any across.
inline void synchronize() { asm volatile("dsb\n isb" ::: "memory"); }

// Stores a block as words, and calls `wait` after each.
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

// Sleeps until `is_ready()`, which the peripheral must announce on interrupt `number`. No handler
// runs.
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

// Reads a block of a slot, and returns false if that raises a fault or an NMI, as a torn word of
// flash with ECC does. If the exception keeps coming because only the chip's own registers can
// clear it, the board restarts once, and the whole slot counts as unreadable until it is erased.
bool read_catching_faults(const std::byte* address, Flash::Block& block);
// The board calls this after each erase.
void forget_read_faults(const std::byte* erased);

// SysTick as a cycle counter, for the chips that have one. Its interrupt extends it to 64 bits.
void start_systick();
std::uint64_t systick_cycles();
void on_systick();

}  // namespace ingot::platform
