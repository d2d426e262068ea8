#pragma once

#include <fmt/core.h>

#include <stdexcept>
#include <utility>

namespace ingot {

// The host's exception for bad input, with a message for the user that says what is wrong, where,
// and what to do.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

template <typename... Args>
[[noreturn]] void fail(fmt::format_string<Args...> format, Args&&... args) {
  throw Error(fmt::format(format, std::forward<Args>(args)...));
}

template <typename... Args>
void require(bool condition, fmt::format_string<Args...> format, Args&&... args) {
  if (!condition) fail(format, std::forward<Args>(args)...);
}

// For the compiler's checks of its own work. It is no `Error`, since no input should cause it.
template <typename... Args>
void ensure(bool condition, fmt::format_string<Args...> format, Args&&... args) {
  if (!condition)
    throw std::logic_error(fmt::format(format, std::forward<Args>(args)...) +
                           ". This is a fault in Ingot; please report it");
}

}  // namespace ingot
