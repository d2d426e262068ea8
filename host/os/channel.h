// The host's connection to a monitor, which is the program that runs plans on a board. `Child` and
// `open_serial_port` implement it.
#pragma once

#include <chrono>
#include <string>
#include <string_view>

namespace ingot {

using Deadline = std::chrono::steady_clock::time_point;

// A two-way byte stream to a monitor.
class Channel {
 public:
  Channel(const Channel&) = delete;
  Channel& operator=(const Channel&) = delete;
  virtual ~Channel() = default;

  // Writes `bytes`. Gives up without an error at `deadline`, or if the other end has stopped
  // reading.
  virtual void write(std::string_view bytes, Deadline deadline) = 0;
  // Returns bytes that have arrived, and waits for some if there are none yet. Returns an empty
  // string at `deadline` or at the end of the stream, and `has_hung_up` tells which.
  virtual std::string read(Deadline deadline) = 0;
  bool has_hung_up() const { return has_hung_up_; }

  // Call this after the other end has hung up. Returns a phrase that says what happened to the
  // other end, such as "exited with status 1".
  virtual std::string stop() = 0;
  // Returns the time that the channel takes to transmit `bytes` bytes. The default is zero.
  virtual std::chrono::milliseconds time_for(std::size_t /*bytes*/) const { return {}; }

 protected:
  Channel() = default;

  bool has_hung_up_ = false;
};

}  // namespace ingot
