// Parses the TAP lines of a monitor's self-test, and moves the reply deadline accordingly.
#include "tools/device/reply_timer.h"

#include <algorithm>
#include <charconv>

#include "host/print.h"

namespace ingot::tools {
namespace {

// A board reset or a corrupted digit causes a TAP line out of sequence, called a setback. More
// setbacks than this mean that the board keeps resetting, or that the text is not a self-test.
constexpr std::size_t kMostSetbacks = 3;

std::optional<std::uint32_t> number_after(std::string_view prefix, std::string_view line) {
  std::uint32_t number = 0;
  if (!line.starts_with(prefix) ||
      std::from_chars(line.data() + prefix.size(), line.data() + line.size(), number).ec !=
          std::errc())
    return std::nullopt;
  return number;
}

}  // namespace

ReplyTimer::ReplyTimer(const ReplyTimeouts& patience) : patience_(patience) { wait(0); }

double ReplyTimer::waited_seconds() const {
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
}

void ReplyTimer::hear(char character) {
  constexpr std::size_t kKeptCharacters = 72;
  if (character == '\n') {
    read_line();
    line_.clear();
  } else if (character != '\r' && line_.size() < kKeptCharacters) {
    line_ += character;
  }
}

void ReplyTimer::read_line() {
  // Match only the end of the line, since a reset may leave noise or a partial line in front of it.
  if (line_.ends_with("TAP version 13")) {
    ++self_tests_begun_;
    test_count_.reset();
    count_test(0);
  } else if (const auto count = number_after("1..", line_); count && !test_count_) {
    test_count_ = count;
    *count == 0 ? finish_self_test() : wait_for_next_test();
  } else if (const auto passed = number_after("ok ", line_)) {
    count_test(*passed);
  } else if (const auto failed = number_after("not ok ", line_)) {
    count_test(*failed);
  } else if (line_.starts_with("Bail out!") && !last_tap_line_.empty()) {
    finish_self_test();
  }
}

void ReplyTimer::count_test(std::uint32_t number) {
  if ((last_test_ && number <= *last_test_) || (test_count_ && number > *test_count_)) ++setbacks_;
  last_test_ = number;
  number == test_count_ ? finish_self_test() : wait_for_next_test();
}

void ReplyTimer::wait_for_next_test() {
  last_tap_line_ = line_;
  // A host that connected in mid-test has missed the line with the number of tests. Only a time
  // limit can then stop an endless series of lines from extending the wait.
  if (!test_count_ && waited_seconds() > 3 * patience_.in_self_test) ++setbacks_;
  // After testing each step, a self-test runs the whole plan without printing. That takes about as
  // long as all the steps so far, so the timeout grows with the time already waited.
  wait(patience_.in_self_test + 2 * waited_seconds());
}

void ReplyTimer::finish_self_test() {
  last_tap_line_.clear();
  wait(patience_.after_self_test);
}

// Sets the deadline to `seconds` from now, but never earlier than the initial deadline. After too
// many setbacks, only the initial deadline applies.
void ReplyTimer::wait(double seconds) {
  const double from_now = setbacks_ > kMostSetbacks ? 0 : seconds + waited_seconds();
  deadline_ = start_ + std::chrono::duration_cast<Deadline::duration>(
                           std::chrono::duration<double>(std::max(patience_.seconds, from_now)));
}

std::string ReplyTimer::describe_failure() const {
  if (setbacks_ > kMostSetbacks)
    return "did not answer, and prints a self-test that never ends; does the board keep resetting?";
  std::string silence = fmt::format("did not answer within {:.4g} s (see --timeout)",
                                    std::chrono::duration<double>(deadline_ - start_).count());
  if (last_tap_line_.empty()) return silence;
  return fmt::format("{}; its self-test stopped after `{}`", silence, printable(last_tap_line_));
}

}  // namespace ingot::tools
