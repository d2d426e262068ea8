// A progress indicator for the command line.
#pragma once

#include <chrono>
#include <string_view>

namespace ingot {

// Shows the progress of a long task on one line of standard error, if that is a terminal. The
// progress bar appears only after 300 ms, so a quick task shows none. The destructor erases the
// line.
class ProgressLine {
 public:
  ProgressLine() = default;
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;
  ~ProgressLine();

  void show(std::size_t done, std::size_t total, std::string_view unit);
  // Shows the name of a stage of the work. It appears immediately, because the stage's duration is
  // not known in advance.
  void show(std::string_view stage);

 private:
  using Clock = std::chrono::steady_clock;

  Clock::time_point next_ = Clock::now() + std::chrono::milliseconds(300);
  bool is_shown_ = false;
};

}  // namespace ingot
