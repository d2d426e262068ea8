// Draws and erases the progress line. The bar is redrawn at most ten times a second.
#include "host/progress.h"

#include "host/os/process.h"
#include "host/print.h"

namespace ingot {

void ProgressLine::show(std::size_t done, std::size_t total, std::string_view unit) {
  constexpr std::size_t kWidth = 30;
  if (Clock::now() < next_) return;
  next_ = Clock::now() + std::chrono::milliseconds(100);
  show(fmt::format("[{:.<{}}] {} of {} {}", std::string(done * kWidth / total, '#'), kWidth,
                   with_commas(done), with_commas(total), unit));
}

void ProgressLine::show(std::string_view stage) {
  is_shown_ = is_terminal(stderr);
  if (is_shown_) fmt::print(stderr, "\r{}\033[K", stage);
}

ProgressLine::~ProgressLine() {
  if (is_shown_) std::fputs("\r\033[K", stderr);
}

}  // namespace ingot
