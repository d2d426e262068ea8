// From a general shader to one step's module.
#pragma once

#include <bit>
#include <concepts>
#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <vector>

namespace ingot::spirv {

// The bits of a GLSL bool, int, uint or float.
struct Word {
  // NOLINTBEGIN(google-explicit-constructor)
  Word(std::integral auto value) : bits(static_cast<std::uint32_t>(value)) {}
  Word(float value) : bits(std::bit_cast<std::uint32_t>(value)) {}
  // NOLINTEND(google-explicit-constructor)
  bool operator==(const Word&) const = default;
  auto operator<=>(const Word&) const = default;

  std::uint32_t bits;
};

// Specialisation constants, by their names in the GLSL.
using Constants = std::map<std::string, Word>;

// A valid, optimised module with no specialisation constant left. Those not given keep their
// defaults.
std::vector<std::uint32_t> freeze(std::span<const std::uint32_t> module,
                                  const Constants& constants);

}  // namespace ingot::spirv
