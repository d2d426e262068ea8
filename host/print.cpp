// Escapes untrusted text for terminals and HTML, and formats tables and numbers.
#include "host/print.h"

#include <algorithm>
#include <array>
#include <bit>

#include "host/os/process.h"

namespace ingot {
namespace {

bool is_continuation(char byte) { return (byte & 0xC0) == 0x80; }

// Returns the length in bytes of the first character of `text`. Returns zero if that character is
// invalid UTF-8, is a control character, or changes the direction of the text.
std::size_t printable_prefix(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text.front());
  if (lead < 0x80) return lead >= ' ' && lead != 0x7F ? 1 : 0;
  const auto length = static_cast<std::size_t>(std::countl_one(lead));
  if (length < 2 || length > 4 || length > text.size()) return 0;
  std::uint32_t code = lead & (0x7FU >> length);
  for (const char byte : text.substr(1, length - 1)) {
    if (!is_continuation(byte)) return 0;
    code = code << 6 | (static_cast<unsigned char>(byte) & 0x3FU);
  }
  // The lowest code point accepted for a sequence of 2, 3 and 4 bytes. A lower one is an overlong
  // encoding, or one of the C1 control characters from 0x80 to 0x9F.
  constexpr std::array<std::uint32_t, 3> kLeast{0xA0, 0x800, 0x10000};
  const bool is_surrogate = code >= 0xD800 && code < 0xE000;
  const bool turns_text = (code >= 0x202A && code <= 0x202E) || (code >= 0x2066 && code <= 0x2069);
  return code >= kLeast[length - 2] && code <= 0x10FFFF && !is_surrogate && !turns_text ? length
                                                                                        : 0;
}

std::size_t width_of(std::string_view text) {
  return text.size() - static_cast<std::size_t>(std::ranges::count_if(text, is_continuation));
}

}  // namespace

std::string printable(std::string_view text) {
  std::string result;
  while (!text.empty()) {
    const std::size_t length = printable_prefix(text);
    result += length != 0 ? std::string(text.substr(0, length))
                          : fmt::format("\\x{:02x}", static_cast<unsigned char>(text.front()));
    text.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return result;
}

std::string escape_html(std::string_view text) {
  std::string escaped;
  for (const char c : text)
    escaped += std::string_view("&<>\"'").find(c) == std::string_view::npos
                   ? std::string(1, c)
                   : fmt::format("&#{};", int{c});
  return escaped;
}

void write_lines(std::FILE* stream, std::string_view text) {
  for (std::size_t end = 0; end != std::string_view::npos; text.remove_prefix(end + 1)) {
    end = text.find('\n');
    std::fputs(printable(text.substr(0, end)).c_str(), stream);
    if (end != std::string_view::npos) std::fputc('\n', stream);
  }
  std::fflush(stream);
}

void note(std::string_view text) {
  if (is_terminal(stderr))
    std::fputs("\r\033[K", stderr);  // Erases any progress line that is on the terminal.
  write_lines(stderr, fmt::format("note: {}\n", text));
}

void LinePrinter::write(std::string_view text) {
  for (const char character : text) {
    if (character != '\r') line_ += character;
    if (character != '\n') continue;
    write_lines(stream_, line_);
    line_.clear();
  }
}

std::string format_table(std::string_view alignment, std::vector<Row> rows) {
  std::vector<std::size_t> widths(alignment.size());
  for (Row& row : rows) {
    for (std::size_t i = 0; i < row.size(); ++i) {
      row[i] = printable(row[i]);
      widths[i] = std::max(widths[i], width_of(row[i]));
    }
  }
  std::string text;
  for (const Row& row : rows) {
    std::string line;
    for (std::size_t i = 0; i < row.size(); ++i) {
      if (widths[i] == 0) continue;
      const std::string padding(widths[i] - width_of(row[i]), ' ');
      line += "  " + (alignment[i] == '>' ? padding + row[i] : row[i] + padding);
    }
    text += line.erase(line.find_last_not_of(' ') + 1) + "\n";
  }
  return text;
}

std::string with_commas(std::uint64_t number) {
  if (number < 1000) return std::to_string(number);
  return fmt::format("{},{:03}", with_commas(number / 1000), number % 1000);
}

std::string count_of(std::uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", with_commas(count), noun, count == 1 ? "" : "s");
}

}  // namespace ingot
