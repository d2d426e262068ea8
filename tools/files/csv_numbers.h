// Parses numbers as people write them in tables, such as `1.5`, `1,5`, `1 234,5` or `1,234.5`.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace ingot::tools {

// Returns whether `cell` marks a missing value: it is empty, or a word such as NA.
bool is_missing(std::string_view cell);

// Returns `cell` rewritten for `std::from_chars`, or nothing if it is not a number with this
// `decimal_mark`. Groups of three digits may be separated by a space, an apostrophe, or whichever
// of '.' and ',' is not the decimal mark.
std::optional<std::string> plain_number(std::string_view cell, char decimal_mark);

// Returns whether `cell` is a number with either a decimal point or a decimal comma.
inline bool is_number(std::string_view cell) {
  return plain_number(cell, '.') || plain_number(cell, ',');
}

inline bool is_word(std::string_view cell) { return !is_missing(cell) && !is_number(cell); }

// Returns the value of `cell` read with a decimal point or, if that fails, with a decimal comma.
std::optional<double> value_of_cell(std::string_view cell);

// Returns whether `text` consists of one or more digits and nothing else.
inline bool is_digits(std::string_view text) {
  return !text.empty() && text.find_first_not_of("0123456789") == std::string_view::npos;
}

std::string in_lower_case(std::string_view cell);

}  // namespace ingot::tools
