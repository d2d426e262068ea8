// Checks a plan's repeats, and so bounds the work of a run.
#pragma once

#include <ingot/plan.h>

namespace ingot {

inline constexpr std::size_t kMostNestedLoops = 4;

// Each step of the plan must be known to be valid by itself before these functions are called.
struct RepeatRules {
  // Sets `work` to the most that a run can do. Returns false if nothing bounds that, as when the
  // loops do not nest or a loop's steps write its counter, or if a band is invalid.
  bool (*measure_work)(const Plan& plan, Count& work);
  // Null for a loop. Checks the repeat of bands that step `end` ends, and adds its work to `work`.
  bool (*measure_bands)(const Plan& plan, std::uint32_t end, Count& work);
};

}  // namespace ingot
