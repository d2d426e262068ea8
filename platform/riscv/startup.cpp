// The start-up code of a RISC-V board, and its trap handler. No interrupt is ever taken, so a trap
// is a fault, after which the firmware starts over.
#include <algorithm>
#include <span>

#include "platform/bare_metal/board.h"
#include "platform/bare_metal/port.h"
#include "platform/riscv/core.h"

extern "C" {
// sections.ld defines these symbols.
extern std::uint32_t ingot_data_begin[], ingot_data_end[], ingot_data_image[];
extern std::uint32_t ingot_zeros_begin[], ingot_zeros_end[];
extern void (*const ingot_constructors_begin[])(), (*const ingot_constructors_end[])();

// An alias for `main`, because C++ forbids calling `main` directly.
int application() asm("main");
// A call of a pure virtual function is a fault. The toolchain may have no C++ library to say so.
[[noreturn]] void __cxa_pure_virtual() { __builtin_trap(); }

// The first instruction of the firmware, and after it the trap handler. Both start with an empty
// stack, because an overflow may have caused the fault.
[[gnu::naked, gnu::section(".reset")]] void ingot_reset() {
  asm(INGOT_WITH_CSRS(R"(
    li a0, 0
    j 2f
    .balign 4
1:  li a0, 1
2:  csrci mstatus, 8
    la t0, 1b
    csrw mtvec, t0
    la sp, ingot_stack_end
    la tp, ingot_thread_data
    tail ingot_start
  )"));
}
}

namespace ingot::platform {
namespace {

bool has_faulted = false;

[[noreturn, gnu::used]] void start(bool is_after_fault) asm("ingot_start");
void start(bool is_after_fault) {
#if defined(__riscv_flen)
  constexpr std::uint32_t kFpuIsOn = 1 << 13;
  asm volatile(INGOT_WITH_CSRS("csrs mstatus, %0")::"r"(kFpuIsOn));
#endif
  std::copy_n(ingot_data_image, ingot_data_end - ingot_data_begin, ingot_data_begin);
  std::fill(ingot_zeros_begin, ingot_zeros_end, 0);
  has_faulted = is_after_fault;
  port::start();
  if (is_after_fault) Console().write("\nBail out! The processor faulted, and restarts.\n");
  for (const auto construct : std::span(ingot_constructors_begin, ingot_constructors_end))
    construct();
  application();
  while (true) asm volatile("wfi");
}

}  // namespace

bool restarted_after_fault() { return has_faulted; }

}  // namespace ingot::platform
