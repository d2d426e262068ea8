#pragma once

#include <chrono>
#include <string_view>

namespace ingot {

// One line on a terminal that says how far some work has come. Work that is quick shows none, and
// the line goes with this object.
class ProgressLine {
 public:
  ProgressLine() = default;
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;
  ~ProgressLine();

  void show(std::size_t done, std::size_t total, std::string_view unit);
  // At once, since nobody knows how long the stage will take.
  void show(std::string_view stage);

 private:
  using Clock = std::chrono::steady_clock;

  Clock::time_point next_ = Clock::now() + std::chrono::milliseconds(300);
  bool is_shown_ = false;
};

}  // namespace ingot
