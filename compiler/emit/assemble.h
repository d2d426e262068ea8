#pragma once

#include "compiler/lower/program.h"
#include "compiler/memory/place.h"
#include "runtime/plan_generated.h"

namespace ingot {

// The plan of a placed program, as yet without shaders or a self-test.
fb::PlanT assemble(const Program& program, const Placement& placement, const Target& target);

}  // namespace ingot
