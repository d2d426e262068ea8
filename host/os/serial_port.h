// A `Channel` to a board over a serial port.
#pragma once

#include <array>
#include <cstdint>
#include <memory>

#include "host/os/channel.h"

namespace ingot {

inline constexpr std::array<std::uint32_t, 10> kBaudRates{9600,   19200,  38400,  57600,   115200,
                                                          230400, 460800, 921600, 1000000, 2000000};

// Opens a serial device, such as /dev/ttyACM0 or COM3, in raw mode with 8 data bits, no parity, one
// stop bit and no flow control. Throws if another program has it open.
std::unique_ptr<Channel> open_serial_port(const std::string& name, std::uint32_t baud);

}  // namespace ingot
