// Evaluates the whole-number expressions in a custom operator's description, such as "(n + 1) / 2".
#pragma once

#include <cstdint>
#include <map>
#include <string>

namespace ingot::custom {

using Symbols = std::map<std::string, std::int64_t, std::less<>>;

bool is_identifier(std::string_view text);

// `text` may have numbers, names, parentheses and + - * /. Division rounds down. Throws if the text
// is malformed, has a name that `symbols` lacks, divides by zero or overflows.
std::int64_t evaluate_expression(std::string_view text, const Symbols& symbols);

}  // namespace ingot::custom
