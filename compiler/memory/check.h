// The overwrite checker, which verifies the addresses of a finished plan independently of the
// memory planner.
#pragma once

#include "compiler/program/program.h"
#include "format/plan_generated.h"

namespace ingot {

// Throws if a step of `plan` would read a byte that has been overwritten, and so no longer holds
// what `program` means the step to read. The check uses neither lifetimes nor packing. It follows
// the plan's own addresses through a run, and records which tensor's byte each address holds.
void check_overwrites(const Program& program, const fb::PlanT& plan);

}  // namespace ingot
