// Decides when to stop waiting for a monitor's reply. A monitor cannot answer during a self-test,
// such as the one that it runs at boot, so TAP lines that show a self-test advancing extend the
// deadline. Other text does not extend it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "tools/device/link.h"

namespace ingot::tools {

class ReplyTimer {
 public:
  // Starts the wait for a reply, with the timeouts in `patience`.
  explicit ReplyTimer(const ReplyTimeouts& patience);

  // Processes one byte received from the monitor, which may move the deadline.
  void hear(char character);
  Deadline deadline() const { return deadline_; }
  double waited_seconds() const;
  std::size_t self_tests_begun() const { return self_tests_begun_; }
  // Returns a phrase for the error once the deadline has passed, such as "did not answer within 5
  // s".
  std::string describe_failure() const;

 private:
  void read_line();
  void count_test(std::uint32_t number);
  void wait_for_next_test();
  void finish_self_test();
  void wait(double seconds);

  ReplyTimeouts patience_;
  Deadline start_ = std::chrono::steady_clock::now();
  Deadline deadline_;
  std::string line_;
  std::string last_tap_line_;  // The latest TAP line, or empty if no self-test is running.
  std::size_t self_tests_begun_ = 0;
  // The number of TAP lines that showed no progress, such as a test number that did not increase.
  std::size_t setbacks_ = 0;
  std::optional<std::uint32_t> last_test_;
  std::optional<std::uint32_t> test_count_;
};

}  // namespace ingot::tools
