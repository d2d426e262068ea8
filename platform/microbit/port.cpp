// The port for the BBC micro:bit version 1, based on Nordic's nRF51 reference manual. The console
// is the UART that the board connects to its USB port.
#include "platform/cortex_m/port.h"

#include "platform/cortex_m/core.h"

namespace ingot::platform::port {
namespace {

constexpr std::uintptr_t kStartCrystal = 0x4000'0000;
constexpr std::uintptr_t kCrystalStarted = 0x4000'0100;

constexpr std::uintptr_t kGpioOutSet = 0x5000'0508;
constexpr std::uintptr_t kGpioPinConfig = 0x5000'0700;
constexpr std::uint32_t kSendPin = 24;
constexpr std::uint32_t kReceivePin = 25;

constexpr std::uintptr_t kUartStartRx = 0x4000'2000;
constexpr std::uintptr_t kUartStartTx = 0x4000'2008;
constexpr std::uintptr_t kUartRxReady = 0x4000'2108;
constexpr std::uintptr_t kUartTxReady = 0x4000'211C;
constexpr std::uintptr_t kUartAnnounce = 0x4000'2304;
constexpr std::uintptr_t kUartEnable = 0x4000'2500;
constexpr std::uintptr_t kUartTxPin = 0x4000'250C;
constexpr std::uintptr_t kUartRxPin = 0x4000'2514;
constexpr std::uintptr_t kUartRxData = 0x4000'2518;
constexpr std::uintptr_t kUartTxData = 0x4000'251C;
constexpr std::uintptr_t kUartBaud = 0x4000'2524;
constexpr std::uint32_t kUartInterrupt = 2;

// TIMER0 counts the cycles, because the real nRF51 has no SysTick (although QEMU's model does).
constexpr std::uintptr_t kTimerStart = 0x4000'8000;
constexpr std::uintptr_t kTimerCapture = 0x4000'8040;
constexpr std::uintptr_t kTimerBitMode = 0x4000'8508;
constexpr std::uintptr_t kTimerPrescaler = 0x4000'8510;
constexpr std::uintptr_t kTimerCaptured = 0x4000'8540;

constexpr std::uintptr_t kFlashReady = 0x4001'E400;
constexpr std::uintptr_t kFlashMode = 0x4001'E504;
constexpr std::uintptr_t kFlashErasePage = 0x4001'E508;
enum FlashMode : std::uint32_t { kRead, kWrite, kErase };

std::uint64_t cycle_count = 0;

void wait_for_flash() {
  while (reg(kFlashReady) == 0) {
  }
}

void set_flash_mode(FlashMode mode) {
  wait_for_flash();
  reg(kFlashMode) = mode;
  wait_for_flash();
  synchronize();
}

}  // namespace

void start() {
  // Start the crystal oscillator, because the internal oscillator is too inaccurate for a UART.
  reg(kStartCrystal) = 1;
  while (reg(kCrystalStarted) == 0) {
  }

  constexpr std::uint32_t kOutput = 0b11;
  constexpr std::uint32_t kInputPulledUp = 0b1100;
  reg(kGpioOutSet) = 1U << kSendPin;
  reg(kGpioPinConfig + 4 * kSendPin) = kOutput;
  reg(kGpioPinConfig + 4 * kReceivePin) = kInputPulledUp;
  reg(kUartTxPin) = kSendPin;
  reg(kUartRxPin) = kReceivePin;
  static_assert(kBaud == 115'200);
  reg(kUartBaud) = 0x01D7'E000;
  reg(kUartEnable) = 4;
  reg(kUartAnnounce) = 1U << 2;  // Interrupt when a byte has been received.
  reg(kUartStartRx) = 1;
  reg(kUartStartTx) = 1;

  reg(kTimerBitMode) = 3;  // Use the timer in 32-bit mode.
  reg(kTimerPrescaler) = 0;
  reg(kTimerStart) = 1;
}

void send(std::byte byte) {
  reg(kUartTxReady) = 0;
  reg(kUartTxData) = std::to_integer<std::uint32_t>(byte);
  while (reg(kUartTxReady) == 0) {
  }
}

std::byte receive() {
  sleep_until(kUartInterrupt, [] { return reg(kUartRxReady) != 0; });
  // Clear the event before reading the data, because the read raises the event again if another
  // byte is waiting.
  reg(kUartRxReady) = 0;
  return static_cast<std::byte>(reg(kUartRxData));
}

// Extends the 32-bit timer to 64 bits. The timer wraps every 268 s, so if two calls are further
// apart than that, the count misses whole periods.
std::uint64_t cycles() {
  reg(kTimerCapture) = 1;
  return cycle_count += reg(kTimerCaptured) - static_cast<std::uint32_t>(cycle_count);
}
std::uint32_t cycles_per_second() { return 16'000'000; }

std::size_t erase(const std::byte* address) {
  set_flash_mode(kErase);
  reg(kFlashErasePage) = reinterpret_cast<std::uintptr_t>(address);
  set_flash_mode(kRead);
  return 1024;
}

void program(const std::byte* address, const Flash::Block& block) {
  set_flash_mode(kWrite);
  store_words(address, block, wait_for_flash);
  set_flash_mode(kRead);
}

}  // namespace ingot::platform::port

// Software subtraction, as the addition of the negated operand, which has the same bits. libgcc has
// a second copy of each addition for it, and the monitor's code area has no room for those 2.6 KB.
// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming)
extern "C" {
float __aeabi_fadd(float a, float b);
double __aeabi_dadd(double a, double b);
float __aeabi_fsub(float a, float b) { return __aeabi_fadd(a, -b); }
double __aeabi_dsub(double a, double b) { return __aeabi_dadd(a, -b); }
}
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)
