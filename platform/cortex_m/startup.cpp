// From reset to `main`, and back to reset after a fault.
#include <algorithm>

#include "platform/cortex_m/board.h"
#include "platform/cortex_m/core.h"
#include "platform/cortex_m/port.h"

using Handler = void (*)();

extern "C" {
// From sections.ld.
extern std::uint32_t ingot_data_begin[], ingot_data_end[], ingot_data_image[];
extern std::uint32_t ingot_zeros_begin[], ingot_zeros_end[], ingot_stack_end[];
extern const Handler ingot_constructors_begin[], ingot_constructors_end[];

// C++ forbids calling `main` by its name.
int application() asm("main");
[[noreturn]] void ingot_reset();
// The C++ library's own would bring in a heap.
[[noreturn]] void __cxa_pure_virtual() { __builtin_trap(); }
}

namespace ingot::platform {
namespace {

constexpr std::uint32_t kFaulted = 0xFA17'ED00;
[[gnu::section(".noinit")]] volatile std::uint32_t fault_mark;
bool follows_fault = false;

[[noreturn, gnu::used]] void report_and_reset() asm("ingot_report_and_reset");
void report_and_reset() {
  Console console;
  console << "\nBail out! The processor faulted, and restarts.\n";
  fault_mark = kFaulted;
  constexpr std::uintptr_t kResetControl = 0xE000'ED0C;
  synchronize();
  reg(kResetControl) = 0x05FA'0004;
  while (true) synchronize();
}

// The stack may be what failed, so it starts afresh.
[[gnu::naked]] void on_fault() {
  asm("ldr r0, =ingot_stack_end\n mov sp, r0\n bl ingot_report_and_reset\n .ltorg");
}

// No peripheral's interrupt is ever taken, so the table ends with the core's own.
struct Vectors {
  const void* stack;
  Handler reset;
  std::array<Handler, 13> faults;
  Handler systick;
};

[[gnu::section(".vectors"), gnu::used]] constexpr Vectors kVectors = [] {
  Vectors vectors{ingot_stack_end, ingot_reset, {}, on_systick};
  vectors.faults.fill(on_fault);
  return vectors;
}();

}  // namespace

bool restarted_after_fault() { return follows_fault; }

}  // namespace ingot::platform

void ingot_reset() {
  using namespace ingot::platform;
#if defined(__ARM_FP)
  constexpr std::uintptr_t kCoprocessorAccess = 0xE000'ED88;
  reg(kCoprocessorAccess) = reg(kCoprocessorAccess) | 0xFU << 20;
  synchronize();
#endif
  std::copy(ingot_data_image, ingot_data_image + (ingot_data_end - ingot_data_begin),
            ingot_data_begin);
  std::fill(ingot_zeros_begin, ingot_zeros_end, 0);
  follows_fault = fault_mark == kFaulted;
  fault_mark = 0;
  port::start();
  std::for_each(ingot_constructors_begin, ingot_constructors_end,
                [](Handler construct) { construct(); });
  application();
  while (true) asm volatile("wfi");
}
