// Numbers as people write them: 1.5, 1,5, 1 234,5 or 1,234.5.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace ingot::tools {

// Empty, or a word such as NA.
bool is_missing(std::string_view cell);

// The cell as `std::from_chars` reads it, if it is a number with this decimal mark. The other mark,
// a space or an apostrophe may stand between groups of three digits.
std::optional<std::string> plain_number(std::string_view cell, char decimal_mark);

// With either mark.
inline bool is_number(std::string_view cell) {
  return plain_number(cell, '.') || plain_number(cell, ',');
}

inline bool is_word(std::string_view cell) { return !is_missing(cell) && !is_number(cell); }

// Its value with a decimal point, or failing that with a decimal comma.
std::optional<double> value_of_cell(std::string_view cell);

// Only digits, and at least one.
inline bool is_digits(std::string_view text) {
  return !text.empty() && text.find_first_not_of("0123456789") == std::string_view::npos;
}

std::string in_lower_case(std::string_view cell);

}  // namespace ingot::tools
