// Finds the loops, branches and repeats of bands of a plan.
#pragma once

#include <ingot/kernels.h>
#include <ingot/plan.h>

#include <vector>

#include "format/schema.h"
#include "kernels/control/cursor.h"

namespace ingot::tools {

struct RepeatInfo {
  Range steps;  // The body and the step that ends it.
  std::uint32_t most_turns;
  bool is_of_bands = false;
};

// Returns the repeats in the order in which they end, so an inner one comes before its outer one.
inline std::vector<RepeatInfo> repeats_of(const Plan& plan) {
  std::vector<RepeatInfo> repeats;
  for (std::uint32_t i = 0; i < plan.step_count(); ++i) {
    if (plan.step(i).kernel == &kernels::control_next_band) {
      const fb::Bands& table = bands_ending_at(plan.root(), i);
      repeats.push_back({{i - table.steps(), i + 1}, table.order()->size(), true});
    }
    if (plan.step(i).kernel != &kernels::control_end) continue;
    const auto& p = *flatbuffers::GetRoot<fb::Repeat>(
        constant_bytes(plan.root(), *at(plan.root().steps(), i).params()).data());
    repeats.push_back({{i - std::min(i, p.steps()), i + 1}, p.most_turns()});
  }
  return repeats;
}

}  // namespace ingot::tools
