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
    synchronize();  // Lets in an interrupt that is due.
    // The interrupt comes as the count reaches zero, so zero is a period's first cycle.
    if (periods == before) return std::uint64_t{before} * kPeriod + (kPeriod - left) % kPeriod;
  }
}

}  // namespace ingot::platform
