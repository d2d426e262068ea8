// Implements the exact and approximate matching of column names with input names.
#include "tools/files/csv_names.h"

#include <algorithm>
#include <array>
#include <cctype>

#include "tools/files/csv_numbers.h"

namespace ingot::tools {
namespace {

bool is_ascii(char character) { return static_cast<unsigned char>(character) < 0x80; }
bool is_punctuation(char character) { return is_ascii(character) && std::isalnum(character) == 0; }

// Strips the prefix and the suffix that TensorFlow adds to the name of a function's argument.
std::string_view argument_name(std::string_view name) {
  constexpr std::string_view kSignature = "serving_default_";
  if (name.starts_with(kSignature)) name.remove_prefix(kSignature.size());
  if (name.ends_with(":0")) name.remove_suffix(2);
  return name;
}

// Returns whether `name` is `cell` with underscores in place of some characters that are not ASCII
// letters or digits. If `cell` starts with a digit, `name` may also have a leading underscore.
bool is_underscored(std::string_view cell, std::string_view name) {
  if (is_digits(cell.substr(0, 1)) && name.starts_with('_')) name.remove_prefix(1);
  for (; !cell.empty() && !name.empty(); name.remove_prefix(1)) {
    const char first = cell[0];
    cell.remove_prefix(1);
    if (first == name[0]) continue;
    if (name[0] != '_' || (is_ascii(first) && !is_punctuation(first))) return false;
    const bool leads_utf8 = (first & 0xC0) == 0xC0;
    while (leads_utf8 && !cell.empty() && (cell[0] & 0xC0) == 0x80) cell.remove_prefix(1);
  }
  return cell.empty() && name.empty();
}

// Returns `text` in lower case and without punctuation. Punctuation between two digits becomes an
// underscore, so that x_1_1 stays distinct from x11.
std::string letters_and_digits(std::string_view text) {
  std::string key;
  bool follows_mark = false;
  for (const char character : in_lower_case(text)) {
    if (!is_punctuation(character)) {
      if (follows_mark && !key.empty() && is_digits(std::string{key.back(), character})) key += '_';
      key += character;
    }
    follows_mark = is_punctuation(character);
  }
  return key;
}

bool is_alike(std::string_view cell, std::string_view name, NameMatch likeness) {
  if (cell.empty() || name.empty()) return false;
  if (cell == name) return true;
  if (likeness == NameMatch::kExact) return false;
  if (is_underscored(cell, name) || is_underscored(cell, argument_name(name))) return true;
  if (likeness == NameMatch::kRenamed) return false;
  const std::string key = letters_and_digits(cell);
  return !key.empty() && key == letters_and_digits(argument_name(name));
}

}  // namespace

bool names_field(std::string_view cell, const CsvField& field, NameMatch likeness) {
  return is_alike(cell, field.name, likeness) || is_alike(cell, field.alias, likeness);
}

std::optional<NumberedName> split_number(std::string_view cell) {
  if (cell.ends_with(']')) cell.remove_suffix(1);
  const std::size_t start = cell.find_last_not_of("0123456789") + 1;
  const std::optional<double> number = value_of_cell(cell.substr(start));
  if (!number) return std::nullopt;
  const std::string_view stem = cell.substr(0, start);
  return NumberedName{stem.substr(0, stem.find_last_not_of(" _.[") + 1), *number};
}

bool is_index_name(std::string_view cell) {
  static constexpr std::array<std::string_view, 6> kNames{"index",   "level0",   "indexlevel0",
                                                          "rowname", "rownames", "rowid"};
  const std::string key = letters_and_digits(cell);
  return cell.empty() || cell == "#" || cell == "_c0" || cell.starts_with("...") ||
         key.starts_with("unnamed") || std::ranges::count(kNames, key) != 0;
}

bool is_identifier_name(std::string_view cell) {
  static constexpr std::array<std::string_view, 6> kNames{"id",    "idx",       "row",
                                                          "rowno", "rownumber", "rownum"};
  return std::ranges::count(kNames, letters_and_digits(cell)) != 0;
}

}  // namespace ingot::tools
