#pragma once

#include <cstddef>
#include <optional>

namespace ingot::platform {

class ByteSink {
 public:
  virtual void put(std::byte byte) = 0;
  // Sends whatever `put` held back.
  virtual void flush() {}

 protected:
  ~ByteSink() = default;
};

// The line to the host: a UART, or a program's standard streams. It may drop and alter bytes.
class Stream : public ByteSink {
 public:
  // Waits for a byte. Empty once the host has hung up, which on a UART is never.
  virtual std::optional<std::byte> get() = 0;

 protected:
  ~Stream() = default;
};

}  // namespace ingot::platform
