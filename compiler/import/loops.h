// Imports a model's loop, in either format. A short loop with a fixed count is unrolled, so that
// constant folding can specialise each turn. Any other becomes a repeat.
#pragma once

#include <functional>

#include "compiler/ops/repeating.h"

namespace ingot {

struct Loop {
  // The most turns, as one integer. Null if the model gives none.
  Value count = nullptr;
  // One bool, which says whether the first turn runs.
  Value flag = nullptr;
  // The first values of what each turn hands to the next.
  Values carried;
  // Imports one turn. Returns its flag for the next turn, the next carried values, and any rows to
  // collect. `repeat` is null in an unrolled turn. Otherwise the outer values that the body reads
  // must enter it.
  std::function<Values(const Size& turn, const Values& carried, const Repeating* repeat)> run;
  // Calls its argument, and returns whether that succeeds. If not, the importer forgets about it.
  std::function<bool(const std::function<void()>&)> attempt;
};

// Returns the last carried values, and then the collected rows, each stacked along a new first
// axis.
Values import_loop(const Loop& loop);

}  // namespace ingot
