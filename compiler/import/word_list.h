// Looks up a name in a space-separated list, which is how the importers' tables list operators.
#pragma once

#include <span>
#include <string_view>

namespace ingot {

inline bool lists_word(std::string_view list, std::string_view word) {
  for (std::size_t at = list.find(word); at != std::string_view::npos;
       at = list.find(word, at + 1)) {
    const std::size_t end = at + word.size();
    if ((at == 0 || list[at - 1] == ' ') && (end == list.size() || list[end] == ' '))
      return !word.empty() && word.find(' ') == std::string_view::npos;
  }
  return false;
}

// Operators that Ingot refuses for one reason. `operators` has their names, separated by spaces.
struct Unsupported {
  std::string_view operators;
  std::string_view reason;
};

inline constexpr std::string_view kCanBeCustom =
    "the operator is not supported; you can write it in C, and describe it with --operators";

inline std::string_view reason_in(std::span<const Unsupported> groups, std::string_view name,
                                  std::string_view otherwise = "the operator is not supported") {
  for (const Unsupported& group : groups) {
    if (lists_word(group.operators, name)) return group.reason;
  }
  return otherwise;
}

}  // namespace ingot
