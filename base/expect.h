#pragma once

namespace ingot {

// Stops at a programmer's error, in every build. Bad input gets a `Status` instead.
constexpr void expect(bool condition) {
  if (!condition) __builtin_trap();
}

}  // namespace ingot
