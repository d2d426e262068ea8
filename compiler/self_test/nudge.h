// Stands in for another machine's rounding, by moving floats a little.
#pragma once

#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "runtime/random.h"

namespace ingot {

// Moves each value by 22 to 45 units in its last place, and flushes subnormals to zero as some
// machines do. It can be undone with no copy of the values.
class Nudge {
 public:
  // With the same dice and the opposite direction, which is 1 or -1, each value moves the other
  // way.
  Nudge(std::span<float> values, Random& random, int direction);

  void undo() const;

 private:
  std::span<float> values_;
  Random random_;  // As it was before.
  int direction_;
  // The few values that moving back would not restore, by their positions.
  std::vector<std::pair<std::size_t, float>> lost_;
};

}  // namespace ingot
