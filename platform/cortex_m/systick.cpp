// A 64-bit cycle counter built from the 24-bit SysTick timer and its interrupt.
#include "platform/cortex_m/core.h"

namespace ingot::platform {
namespace {

constexpr std::uintptr_t kControl = 0xE000'E010;
constexpr std::uintptr_t kReload = 0xE000'E014;
constexpr std::uintptr_t kValue = 0xE000'E018;
constexpr std::uint32_t kPeriod = 1 << 24;

volatile std::uint32_t periods = 0;

}  // namespace

void start_systick() {
  constexpr std::uint32_t kCountProcessorClockAndInterrupt = 0b111;
  reg(kReload) = kPeriod - 1;
  reg(kValue) = 0;
  reg(kControl) = kCountProcessorClockAndInterrupt;
}

void on_systick() { periods = periods + 1; }

std::uint64_t systick_cycles() {
  while (true) {
    const std::uint32_t before = periods;
    const std::uint32_t left = reg(kValue);
    synchronize();  // Lets a pending SysTick interrupt update `periods`.
    // The interrupt fires when the timer counts down to zero, so a timer value of zero is the first
    // cycle of the new period.
    if (periods == before) return std::uint64_t{before} * kPeriod + (kPeriod - left) % kPeriod;
  }
}

}  // namespace ingot::platform
