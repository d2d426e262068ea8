// The user's options for memory planning: a RAM budget, the banks of RAM, and which inputs and
// outputs are external.
#pragma once

#include <cstddef>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace ingot {

// A bank of RAM that the plan may use for its working memory.
struct RamPool {
  std::string name;
  std::size_t bytes = 0;
};

struct MemoryOptions {
  // As the value of `ram_bytes`, asks for the schedule that needs the least RAM.
  static constexpr std::size_t kLeastRam = static_cast<std::size_t>(-1);
  // The RAM budget, which covers the arena, the state, the runner, and any external outputs and
  // bindings. The compiler takes the fastest schedule that fits. A run may overwrite its inputs
  // only if there is a budget that cannot be met otherwise.
  std::optional<std::size_t> ram_bytes;

  // The names of the inputs and outputs that are in the caller's own buffers instead of the arena.
  // `are_all_external` selects all inputs and outputs.
  std::set<std::string> external;
  bool are_all_external = false;

  // The banks of RAM among which the arena is divided, the fastest first.
  std::vector<RamPool> pools;
  // Whether steps copy weights from flash into a pool before the steps that read them.
  bool prefetches = false;

  bool has_budget() const { return ram_bytes || !pools.empty(); }
};

}  // namespace ingot
