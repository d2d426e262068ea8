// Recognises missing values in table cells, and normalises numbers written in local formats.
#include "tools/files/csv_numbers.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>

namespace ingot::tools {
namespace {

void replace_all(std::string& text, std::string_view from, std::string_view to) {
  for (std::size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size())
    text.replace(at, from.size(), to);
}

std::size_t count_digits(std::string_view text, std::size_t from) {
  return std::min(text.find_first_not_of("0123456789", from), text.size()) - from;
}

}  // namespace

std::string in_lower_case(std::string_view cell) {
  std::string text(cell);
  std::ranges::transform(text, text.begin(), [](unsigned char c) { return std::tolower(c); });
  return text;
}

bool is_missing(std::string_view cell) {
  static constexpr std::array<std::string_view, 9> kWords{"",    "na",   "n/a",  "#n/a", "<na>",
                                                          "nan", "null", "none", "?"};
  return cell.size() <= 4 && std::ranges::count(kWords, in_lower_case(cell)) != 0;
}

std::optional<std::string> plain_number(std::string_view cell, char decimal_mark) {
  std::string text = in_lower_case(cell);
  if (text == "true" || text == "false") return text == "true" ? "1" : "0";
  replace_all(text, "\u2212", "-");
  for (const std::string_view gap : {"\u00A0", "\u202F", "\u2019", "'"})
    replace_all(text, gap, " ");
  if (text.starts_with('+') && !text.starts_with("+-")) text.erase(0, 1);

  const char other_mark = decimal_mark == '.' ? ',' : '.';
  const std::size_t start = text.starts_with('-') ? 1 : 0;
  std::size_t at = start + count_digits(text, start);
  const bool may_have_groups = at > start && at <= start + 3 && text[start] != '0';
  for (; may_have_groups && at < text.size() && (text[at] == other_mark || text[at] == ' ') &&
         count_digits(text, at + 1) == 3;
       at += 3)
    text.erase(at, 1);
  if (text.find(other_mark) != std::string::npos) return std::nullopt;
  std::ranges::replace(text, decimal_mark, '.');

  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error == std::errc::invalid_argument || end != text.data() + text.size()) return std::nullopt;
  return text;
}

std::optional<double> value_of_cell(std::string_view cell) {
  std::optional<std::string> text = plain_number(cell, '.');
  if (!text) text = plain_number(cell, ',');
  double value = 0;
  if (!text || std::from_chars(text->data(), text->data() + text->size(), value).ec != std::errc())
    return std::nullopt;
  return value;
}

}  // namespace ingot::tools
