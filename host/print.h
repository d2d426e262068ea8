// Text for people. All of it passes through here, because any of it may hold a name from a model or
// words from a board.
#pragma once

#include <fmt/core.h>
#include <ingot/text.h>

#include <cstdint>
#include <cstdio>
#include <string>
#include <string_view>
#include <vector>

namespace ingot {

// Spells control characters and broken UTF-8 as \xNN, so that text cannot command a terminal.
std::string printable(std::string_view text);

std::string escape_html(std::string_view text);

// Writes the printable form of each line.
void write_lines(std::FILE* stream, std::string_view text);

template <typename... Args>
void print(fmt::format_string<Args...> format, Args&&... args) {
  write_lines(stdout, fmt::format(format, std::forward<Args>(args)...));
}

// A remark on standard error.
void note(std::string_view text);

// Passes a monitor's text on as each line ends.
class LinePrinter final : public TextSink {
 public:
  explicit LinePrinter(std::FILE* stream) : stream_(stream) {}
  void write(std::string_view text) override;

 private:
  std::FILE* stream_;
  std::string line_;
};

// Rows in columns, indented. `alignment` has a '<' or '>' for each column.
using Row = std::vector<std::string>;
std::string format_table(std::string_view alignment, std::vector<Row> rows);
inline void print_table(std::string_view alignment, std::vector<Row> rows) {
  print("{}", format_table(alignment, std::move(rows)));
}

// Such as "1,234,567".
std::string with_commas(std::uint64_t number);
// Such as "1 step" or "1,024 steps".
std::string count_of(std::uint64_t count, std::string_view noun);

}  // namespace ingot
