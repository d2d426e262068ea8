// A `Channel` to a board over a serial port.
#pragma once

#include <cstdint>
#include <vector>

#include "host/os/channel.h"

namespace ingot {

// A serial device in raw mode, with 8 data bits, no parity, one stop bit and no flow control.
class SerialPort final : public Channel {
 public:
  static std::vector<std::uint32_t> baud_rates();

  SerialPort(const std::string& path, std::uint32_t baud);

  std::string stop() override { return "was unplugged"; }
  std::chrono::milliseconds time_for(std::size_t bytes) const override {
    return std::chrono::milliseconds(bytes * 10 * 1000 / baud_);
  }

 private:
  std::uint32_t baud_;
};

}  // namespace ingot
