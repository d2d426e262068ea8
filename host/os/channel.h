#pragma once

#include <chrono>
#include <string>
#include <string_view>

namespace ingot {

using Deadline = std::chrono::steady_clock::time_point;

// A byte stream to a monitor, behind a file descriptor.
class Channel {
 public:
  Channel(const Channel&) = delete;
  Channel& operator=(const Channel&) = delete;
  virtual ~Channel();

  // Gives up at the deadline, or if the other end no longer reads.
  void write(std::string_view bytes, Deadline deadline);
  // What has arrived, or the first to arrive. Empty at the deadline and at the end.
  std::string read(Deadline deadline);
  bool has_hung_up() const { return has_hung_up_; }

  // After a hang-up: what became of the other end, such as "exited with status 1".
  virtual std::string stop() = 0;
  // How long so many bytes are under way.
  virtual std::chrono::milliseconds time_for(std::size_t /*bytes*/) const { return {}; }

 protected:
  Channel() = default;

  int descriptor_ = -1;  // Closed with this object.

 private:
  bool wait_for(short event, Deadline deadline) const;

  bool has_hung_up_ = false;
};

}  // namespace ingot
