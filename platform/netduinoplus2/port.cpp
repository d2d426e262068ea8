// The port for the Netduino Plus 2, or any STM32F405 at 3.3 V, based on ST's reference manual
// RM0090. The console is USART1, which sends on PB6 and receives on PB7.
#include "platform/cortex_m/port.h"

#include "platform/cortex_m/core.h"

namespace ingot::platform::port {
namespace {

constexpr std::uintptr_t kRccCr = 0x4002'3800;
constexpr std::uintptr_t kRccPllCfgr = 0x4002'3804;
constexpr std::uintptr_t kRccCfgr = 0x4002'3808;
constexpr std::uintptr_t kRccAhb1Enr = 0x4002'3830;
constexpr std::uintptr_t kRccApb2Enr = 0x4002'3844;

constexpr std::uintptr_t kGpioBModer = 0x4002'0400;
constexpr std::uintptr_t kGpioBPupdr = 0x4002'040C;
constexpr std::uintptr_t kGpioBAfrl = 0x4002'0420;

constexpr std::uintptr_t kUsartSr = 0x4001'1000;
constexpr std::uintptr_t kUsartDr = 0x4001'1004;
constexpr std::uintptr_t kUsartBrr = 0x4001'1008;
constexpr std::uintptr_t kUsartCr1 = 0x4001'100C;
constexpr std::uint32_t kUsartInterrupt = 37;

constexpr std::uintptr_t kFlashAcr = 0x4002'3C00;
constexpr std::uintptr_t kFlashKeyr = 0x4002'3C04;
constexpr std::uintptr_t kFlashSr = 0x4002'3C0C;
constexpr std::uintptr_t kFlashCr = 0x4002'3C10;
constexpr std::uint32_t kFlashErrors = 0xF2;

constexpr std::uint32_t kOscillatorHz = 16'000'000;
constexpr std::uint32_t kPllHz = 168'000'000;

void set(std::uintptr_t address, std::uint32_t bits) { reg(address) = reg(address) | bits; }
void clear(std::uintptr_t address, std::uint32_t bits) { reg(address) = reg(address) & ~bits; }

bool comes_true(bool (*condition)()) {
  for (int tries = 0; tries < 20'000; ++tries) {
    if (condition()) return true;
  }
  return false;
}

bool runs_on_pll() { return (reg(kRccCfgr) >> 2 & 0b11) == 0b10; }

// Runs the core at 168 MHz from the PLL. The PLL is driven by the internal oscillator, so the board
// needs no crystal. If the PLL does not lock, the core keeps running directly from that oscillator.
void start_clocks() {
  constexpr std::uint32_t kCachesPrefetchAndFiveWaits = 0x705;
  constexpr std::uint32_t kReserved = 1U << 29;
  constexpr std::uint32_t kBusesAtQuarterAndHalf = 0b101U << 10 | 0b100U << 13;
  reg(kFlashAcr) = kCachesPrefetchAndFiveWaits;
  reg(kRccCfgr) = kBusesAtQuarterAndHalf;
  reg(kRccPllCfgr) = kReserved | 7U << 24 | 168U << 6 | 8U;  // 16 MHz / 8 * 168 / 2.
  set(kRccCr, 1U << 24);
  if (!comes_true([] { return (reg(kRccCr) & 1U << 25) != 0; })) return;
  set(kRccCfgr, 0b10);
  comes_true(runs_on_pll);
}

void start_usart() {
  set(kRccAhb1Enr, 1U << 1);
  set(kRccApb2Enr, 1U << 4);
  synchronize();  // A peripheral's clock starts two cycles after it is enabled.
  set(kGpioBAfrl, 0x77U << 24);
  set(kGpioBPupdr, 0b01U << 14);
  set(kGpioBModer, 0b1010U << 12);
  constexpr std::uint32_t kEnableSendReceiveAndAnnounce = 0x202C;
  reg(kUsartBrr) = (cycles_per_second() / 2 + kBaud / 2) / kBaud;
  reg(kUsartCr1) = kEnableSendReceiveAndAnnounce;
}

void wait_for_flash() {
  while ((reg(kFlashSr) & 1U << 16) != 0) {
  }
}

// Unlocks the flash controller, sets the bits `mode` in its control register, calls `work`, and
// locks the controller again. Returns true if the controller reported no error.
template <typename Work>
bool change_flash(std::uint32_t mode, Work work) {
  constexpr std::uint32_t kLocked = 1U << 31;
  constexpr std::uint32_t kWordAtATime = 0b10U << 8;
  constexpr std::uint32_t kDataCache = 1U << 10;
  constexpr std::uint32_t kResetDataCache = 1U << 12;
  clear(kFlashAcr, kDataCache);
  if ((reg(kFlashCr) & kLocked) != 0) {
    reg(kFlashKeyr) = 0x4567'0123;
    reg(kFlashKeyr) = 0xCDEF'89AB;
  }
  reg(kFlashSr) = kFlashErrors;
  reg(kFlashCr) = kWordAtATime | mode;
  work();
  reg(kFlashCr) = kLocked;
  set(kFlashAcr, kResetDataCache);
  clear(kFlashAcr, kResetDataCache);
  set(kFlashAcr, kDataCache);
  synchronize();
  return (reg(kFlashSr) & kFlashErrors) == 0;
}

}  // namespace

void start() {
  start_clocks();
  start_usart();
  start_systick();
}

void send(std::byte byte) {
  while ((reg(kUsartSr) & 1U << 7) == 0) {
  }
  reg(kUsartDr) = std::to_integer<std::uint32_t>(byte);
}

std::byte receive() {
  // Reading the data register clears both the received flag and the overrun flag.
  constexpr std::uint32_t kReceivedOrOverrun = 1U << 5 | 1U << 3;
  sleep_until(kUsartInterrupt, [] { return (reg(kUsartSr) & kReceivedOrOverrun) != 0; });
  return static_cast<std::byte>(reg(kUsartDr));
}

std::uint64_t cycles() { return systick_cycles(); }
std::uint32_t cycles_per_second() { return runs_on_pll() ? kPllHz : kOscillatorHz; }

// Erases one 128K sector. The plan slots use only sectors of that size, the first of which is
// sector 5 at 0x08020000.
std::size_t erase(const std::byte* address) {
  constexpr std::size_t kSectorBytes = 128 * 1024;
  const std::uint32_t sector =
      5 + (reinterpret_cast<std::uintptr_t>(address) - 0x0802'0000) / kSectorBytes;
  const bool erased = change_flash(1U << 1 | sector << 3, [] {
    set(kFlashCr, 1U << 16);
    synchronize();
    wait_for_flash();
  });
  return erased ? kSectorBytes : 0;
}

void program(const std::byte* address, const Flash::Block& block) {
  change_flash(1U << 0, [&] { store_words(address, block, wait_for_flash); });
}

}  // namespace ingot::platform::port
