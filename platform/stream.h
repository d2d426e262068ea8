// The interfaces for the byte stream between a board and its host.
#pragma once

#include <cstddef>
#include <optional>

namespace ingot::platform {

class ByteSink {
 public:
  virtual void put(std::byte byte) = 0;
  // Sends any bytes that `put` has buffered.
  virtual void flush() {}

 protected:
  ~ByteSink() = default;
};

// The connection to the host, such as a UART or a program's standard streams. It may lose or
// corrupt bytes.
class Stream : public ByteSink {
 public:
  // Waits for the next byte. Returns nothing once the host has disconnected, which never happens on
  // a UART.
  virtual std::optional<std::byte> get() = 0;

 protected:
  ~Stream() = default;
};

}  // namespace ingot::platform
