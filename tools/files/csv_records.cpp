// Implements text decoding, the splitting of CSV records, and the quoting of cells.
#include "tools/files/csv_records.h"

#include <iconv.h>

#include <algorithm>

#include "host/error.h"
#include "host/print.h"

namespace ingot::tools {
namespace {

constexpr std::size_t kNone = std::string_view::npos;

std::string_view trimmed(std::string_view cell) {
  for (std::size_t before = kNone; before != cell.size();) {
    before = cell.size();
    for (const std::string_view space : {" ", "\t", "\u00A0", "\u202F", "\u200B"}) {
      if (cell.starts_with(space)) cell.remove_prefix(space.size());
      if (cell.ends_with(space)) cell.remove_suffix(space.size());
    }
  }
  return cell;
}

class Splitter {
 public:
  Splitter(std::string_view text, char delimiter)
      : rest_(text),
        ends_(delimiter == ' ' ? " \t\r\n" : std::string{delimiter, '\r', '\n'}),
        delimiter_(delimiter) {}

  bool is_done() const { return rest_.empty(); }

  Record next() {
    Record record{line_};
    do {
      record.cells.push_back(cell());
      skip_space();
    } while (delimiter_ == ' ' ? !rest_.empty() && rest_[0] != '\r' && rest_[0] != '\n'
                               : accept(delimiter_));
    // Python's csv module can write an extra carriage return before a line end on Windows.
    while (rest_.starts_with("\r\r")) accept('\r');
    accept('\r');
    accept('\n');
    ++line_;
    return record;
  }

 private:
  bool accept(char mark) {
    if (!rest_.starts_with(mark)) return false;
    rest_.remove_prefix(1);
    return true;
  }
  void skip_space() {
    while (accept(' ') || (delimiter_ == ' ' && accept('\t'))) {
    }
  }

  std::string_view cell() {
    skip_space();
    std::size_t closing = 0;
    if (rest_.starts_with('"')) {
      for (closing = rest_.find('"', 1);
           closing != kNone && rest_.substr(closing + 1).starts_with('"');)
        closing = rest_.find('"', closing + 2);
      require(closing != kNone, "line {} opens a quote that is never closed", line_);
    }
    const std::string_view whole = rest_.substr(0, rest_.find_first_of(ends_, closing));
    rest_.remove_prefix(whole.size());
    line_ += static_cast<std::size_t>(std::ranges::count(whole, '\n'));
    const bool is_quoted = closing != 0 && trimmed(whole).size() == closing + 1;
    return trimmed(is_quoted ? whole.substr(1, closing - 1) : whole);
  }

  std::string_view rest_;
  std::string ends_;
  char delimiter_;
  std::size_t line_ = 1;
};

}  // namespace

std::string decode_text(std::span<const std::byte> file) {
  std::string text(reinterpret_cast<const char*>(file.data()), file.size());
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) {
    std::string converted(text.size() * 2, '\0');
    std::array<char*, 2> next{text.data(), converted.data()};
    std::array<std::size_t, 2> left{text.size(), converted.size()};
    iconv_t converter = iconv_open("UTF-8", "UTF-16");
    const std::size_t result = iconv(converter, next.data(), left.data(), &next[1], &left[1]);
    iconv_close(converter);
    require(result != static_cast<std::size_t>(-1), "it is broken UTF-16; save it as UTF-8");
    text = converted.substr(0, converted.size() - left[1]);
  }
  require(!text.starts_with("PK\3\4"), "it is a workbook; save it as CSV");
  require(text.find('\0') == kNone, "it is not text in UTF-8, or in UTF-16 with a byte-order mark");
  while (text.starts_with("\uFEFF")) text.erase(0, 3);
  if (text.ends_with('\x1A')) text.pop_back();  // DOS marks the end of a file with Ctrl-Z.
  return text;
}

std::vector<Record> split_records(std::string_view text, char delimiter, std::size_t most) {
  std::vector<Record> records;
  for (Splitter splitter(text, delimiter); !splitter.is_done() && records.size() < most;)
    records.push_back(splitter.next());
  return records;
}

std::string shown(std::string_view cell) {
  constexpr std::size_t kLongest = 40;
  return printable(cell.substr(0, kLongest)) + (cell.size() > kLongest ? "..." : "");
}

std::string to_text_cell(std::string_view text) {
  const bool starts_a_formula = text.find_first_of("=+-@\t\r") == 0;
  std::string cell = starts_a_formula ? "'" : "";
  for (const char character : text) cell.append(character == '"' ? 2 : 1, character);
  return text.find_first_of(",;\"\t\r\n") != kNone ? '"' + cell + '"' : cell;
}

}  // namespace ingot::tools
