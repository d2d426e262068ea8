// Prints and formats text for the user. All such text must pass through these functions, which
// escape control characters, because it may contain untrusted names from a model or output from a
// board.
#pragma once

#include <fmt/core.h>
#include <ingot/text.h>

#include <cstdint>
#include <cstdio>
#include <string>
#include <string_view>
#include <vector>

namespace ingot {

// Returns `text` with each byte of a control character or of invalid UTF-8 written as \xNN, so that
// the text cannot send commands to a terminal.
std::string printable(std::string_view text);

std::string escape_html(std::string_view text);

// Writes `text` to `stream` and flushes it. Each line is escaped by `printable`, and the newlines
// are kept.
void write_lines(std::FILE* stream, std::string_view text);

template <typename... Args>
void print(fmt::format_string<Args...> format, Args&&... args) {
  write_lines(stdout, fmt::format(format, std::forward<Args>(args)...));
}

// Prints `text` on standard error, as a line that starts with "note: ".
void note(std::string_view text);

// Collects the text that the monitor program on a board sends, and prints each line once it is
// complete.
class LinePrinter final : public TextSink {
 public:
  explicit LinePrinter(std::FILE* stream) : stream_(stream) {}
  void write(std::string_view text) override;

 private:
  std::FILE* stream_;
  std::string line_;
};

// The cells of one row of a table.
using Row = std::vector<std::string>;
// Formats `rows` as an indented table with aligned columns. `alignment` has one character for each
// column: '<' to align it left, or '>' to align it right.
std::string format_table(std::string_view alignment, std::vector<Row> rows);
inline void print_table(std::string_view alignment, std::vector<Row> rows) {
  print("{}", format_table(alignment, std::move(rows)));
}

// Formats `number` with commas between the thousands, as in "1,234,567".
std::string with_commas(std::uint64_t number);
// Formats `count` followed by `noun` in the singular or plural, as in "1 step" or "1,024 steps".
std::string count_of(std::uint64_t count, std::string_view noun);

}  // namespace ingot
