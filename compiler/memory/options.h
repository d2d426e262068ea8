#pragma once

#include <cstddef>
#include <optional>
#include <set>
#include <string>

namespace ingot {

struct MemoryOptions {
  // The most RAM that the plan may need, as `ram_bytes` counts it: the fastest schedule that fits
  // is taken. kLeastRam asks for the smallest. Only such a budget may make a run consume its
  // inputs, and only if it cannot be met otherwise.
  static constexpr std::size_t kLeastRam = static_cast<std::size_t>(-1);
  std::optional<std::size_t> ram_bytes;

  // The inputs and outputs that are in the caller's own buffers: those with these names, or all.
  std::set<std::string> external;
  bool are_all_external = false;
};

}  // namespace ingot
