// Decides when to give up on a reply. A monitor cannot answer during a self-test, such as the one
// at its boot, so the TAP lines of a self-test that advances extend the wait. No other text does.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "tools/device/link.h"

namespace ingot::tools {

class ReplyTimer {
 public:
  // The wait starts now.
  explicit ReplyTimer(const Patience& patience);

  // Takes each byte that arrives.
  void hear(char character);
  Deadline deadline() const { return deadline_; }
  double waited_seconds() const;
  std::size_t self_tests_begun() const { return self_tests_begun_; }
  // What the other end did once the deadline has passed, such as "did not answer within 5 s".
  std::string describe_failure() const;

 private:
  void read_line();
  void count_test(std::uint32_t number);
  void wait_for_next_test();
  void finish_self_test();
  void wait(double seconds);

  Patience patience_;
  Deadline start_ = std::chrono::steady_clock::now();
  Deadline deadline_;
  std::string line_;
  std::string last_tap_line_;  // Empty unless a self-test is under way.
  std::size_t self_tests_begun_ = 0;
  std::size_t setbacks_ = 0;  // Lines that did not follow from the one before.
  std::optional<std::uint32_t> last_test_;
  std::optional<std::uint32_t> test_count_;
};

}  // namespace ingot::tools
