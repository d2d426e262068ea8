// An assertion that stays on in release builds.
#pragma once

namespace ingot {

// Traps if `condition` is false, in every build. Use this for a programmer's error only, and report
// bad input with a `Status`.
constexpr void expect(bool condition) {
  if (!condition) __builtin_trap();
}

}  // namespace ingot
