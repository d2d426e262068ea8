#pragma once

#include "compiler/program/program.h"
#include "format/plan_generated.h"

namespace ingot {

// Throws if any step of the plan would read a byte that is not the one that the program means,
// which is to say that something has overwritten it. It knows nothing of lifetimes or packing: it
// follows the plan's own addresses through a run, and notes whose byte each one holds.
void check_overwrites(const Program& program, const fb::PlanT& plan);

}  // namespace ingot
