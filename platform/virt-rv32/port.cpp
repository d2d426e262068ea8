// The port for QEMU's machine `virt` with a 32-bit RISC-V core. The console is its 16550 UART.
#include "platform/bare_metal/port.h"

#include "platform/riscv/core.h"

extern "C" std::byte ingot_stack_begin[];

namespace ingot::platform::port {
namespace {

constexpr std::uintptr_t kData = 0x1000'0000;
constexpr std::uintptr_t kInterruptEnable = kData + 1;
constexpr std::uintptr_t kLineControl = kData + 3;
constexpr std::uintptr_t kLineStatus = kData + 5;
constexpr std::uint8_t kReceived = 1 << 0;  // In the line's status, and among its interrupts.
constexpr std::uint8_t kCanSend = 1 << 5;

// The UART's interrupt, and the registers of the interrupt controller for this core.
constexpr std::uint32_t kUartInterrupt = 10;
constexpr std::uintptr_t kPriority = 0x0C00'0000 + 4 * kUartInterrupt;
constexpr std::uintptr_t kEnabled = 0x0C00'2000;
constexpr std::uintptr_t kClaim = 0x0C20'0004;

void start_uart() {
  constexpr std::uint32_t kClockHz = 3'686'400;
  constexpr std::uint8_t kSetsDivisor = 0x80;
  constexpr std::uint8_t kEightBits = 0x03;
  reg<std::uint8_t>(kLineControl) = kSetsDivisor;
  reg<std::uint8_t>(kData) = kClockHz / 16 / kBaud;
  reg<std::uint8_t>(kData + 1) = 0;
  reg<std::uint8_t>(kLineControl) = kEightBits;
  reg(kPriority) = 1;
  reg(kEnabled) = 1 << kUartInterrupt;
  reg<std::uint8_t>(kInterruptEnable) = kReceived;
}

// Locks the 64 KiB below the stack, so that an overflow faults before it reaches a plan's slot.
void guard_stack() {
  constexpr std::uintptr_t kBytes = 64 * 1024;
  constexpr std::uint32_t kLockedPowerOfTwo = 0x98;
  const std::uintptr_t first = reinterpret_cast<std::uintptr_t>(ingot_stack_begin) - kBytes;
  asm volatile(
      INGOT_WITH_CSRS("csrw pmpaddr0, %0\n csrw pmpcfg0, %1")::"r"((first + kBytes / 2 - 1) / 4),
      "r"(kLockedPowerOfTwo));
}

}  // namespace

void start() {
  guard_stack();
  start_uart();
}

void send(std::byte byte) {
  while ((reg<std::uint8_t>(kLineStatus) & kCanSend) == 0) {
  }
  reg<std::byte>(kData) = byte;
}

std::byte receive() {
  while ((reg<std::uint8_t>(kLineStatus) & kReceived) == 0) {
    sleep_until_interrupt();
    const std::uint32_t claimed = reg(kClaim);
    reg(kClaim) = claimed;
  }
  return reg<std::byte>(kData);
}

// With `-icount shift=0`, the core counts one cycle for each instruction, which takes a nanosecond.
std::uint64_t cycles() { return machine_cycles(); }
std::uint32_t cycles_per_second() { return 1'000'000'000; }

std::size_t erase(const std::byte* address) {
  std::memset(const_cast<std::byte*>(address), 0xFF, sizeof(Flash::Block));
  return sizeof(Flash::Block);
}
void program(const std::byte* address, const Flash::Block& block) {
  std::memcpy(const_cast<std::byte*>(address), block.data(), block.size());
}

}  // namespace ingot::platform::port
