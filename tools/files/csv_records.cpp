// Implements text decoding, the splitting of CSV records, and the quoting of cells.
#include "tools/files/csv_records.h"

#include <utf8cpp/utf8.h>

#include <algorithm>
#include <bit>
#include <cstring>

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

// `text` starts with a byte-order mark.
std::string from_utf16(std::string_view text) {
  static constexpr std::string_view kFault = "it is broken UTF-16; save it as UTF-8";
  require(text.size() % 2 == 0, kFault);
  std::u16string units(text.size() / 2, u'\0');
  std::memcpy(units.data(), text.data(), text.size());
  if (units[0] != u'\uFEFF') {
    for (char16_t& unit : units) unit = std::rotl<std::uint16_t>(unit, 8);
  }
  try {
    return utf8::utf16to8(units);
  } catch (const utf8::exception&) {
    fail(kFault);
  }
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
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) text = from_utf16(text);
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
