// The code that the ports for Arm's MPS2 and MPS3 prototyping boards share: a driver for the CMSDK
// UART, and an emulation of flash in RAM.
#pragma once

#include "platform/cortex_m/core.h"
#include "platform/cortex_m/port.h"

namespace ingot::platform::mps {

struct CmsdkUart {
  static constexpr std::uintptr_t kData = 0x00;
  static constexpr std::uintptr_t kState = 0x04;
  static constexpr std::uintptr_t kControl = 0x08;
  static constexpr std::uintptr_t kClearInterrupt = 0x0C;
  static constexpr std::uintptr_t kDivider = 0x10;
  // Bits of the state register. kReceived is also the receive bit of the interrupt register.
  static constexpr std::uint32_t kSending = 1 << 0;
  static constexpr std::uint32_t kReceived = 1 << 1;

  void start(std::uint32_t clock_hz) const {
    constexpr std::uint32_t kSendReceiveAndAnnounce = 0b1011;
    reg(base + kDivider) = clock_hz / port::kBaud;
    reg(base + kControl) = kSendReceiveAndAnnounce;
  }
  void send(std::byte byte) const {
    while ((reg(base + kState) & kSending) != 0) {
    }
    reg(base + kData) = std::to_integer<std::uint32_t>(byte);
  }
  std::byte receive() const {
    sleep_until(receive_interrupt, [&] { return (reg(base + kState) & kReceived) != 0; });
    reg(base + kClearInterrupt) = kReceived;
    return static_cast<std::byte>(reg(base + kData));
  }

  std::uintptr_t base;
  std::uint32_t receive_interrupt;
};

inline void program(const std::byte* address, const Flash::Block& block) {
  store_words(address, block, [] {});
}

inline std::size_t erase(const std::byte* address) {
  Flash::Block blank;
  blank.fill(std::byte{0xFF});
  program(address, blank);
  return blank.size();
}

}  // namespace ingot::platform::mps
