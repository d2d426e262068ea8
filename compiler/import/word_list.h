// Looks up a name in a space-separated list, which is how the importers' tables list operators.
#pragma once

#include <algorithm>
#include <ranges>
#include <string_view>

namespace ingot {

inline bool lists_word(std::string_view list, std::string_view word) {
  return std::ranges::any_of(std::views::split(list, ' '),
                             [&](const auto listed) { return std::ranges::equal(listed, word); });
}

}  // namespace ingot
