// Assembles a plan from a program whose buffers have been given addresses.
#pragma once

#include "compiler/memory/place.h"
#include "compiler/program/program.h"
#include "format/plan_generated.h"

namespace ingot {

// Returns the plan for `program`, with the buffer addresses in `placement`. The plan has no shaders
// or self-test yet.
fb::PlanT assemble(const Program& program, const Placement& placement, const Target& target);

}  // namespace ingot
