// How host code reports errors: `fail` and `require` for bad input, and `ensure` for bugs in Ingot.
#pragma once

#include <fmt/core.h>

#include <stdexcept>
#include <utility>

namespace ingot {

// The exception that host code throws for bad input. Its message tells the user what is wrong,
// where, and what to do about it.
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

// Throws `std::logic_error` if `condition` is false. The compiler uses this to check its own work.
// It does not throw `Error`, because a failure is a bug in Ingot, which no input should cause.
template <typename... Args>
void ensure(bool condition, fmt::format_string<Args...> format, Args&&... args) {
  if (!condition)
    throw std::logic_error(fmt::format(format, std::forward<Args>(args)...) +
                           ". This is a fault in Ingot; please report it");
}

}  // namespace ingot
