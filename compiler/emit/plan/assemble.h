#pragma once

#include "compiler/memory/place.h"
#include "compiler/program/program.h"
#include "format/plan_generated.h"

namespace ingot {

// The plan of a placed program, as yet without shaders or a self-test.
fb::PlanT assemble(const Program& program, const Placement& placement, const Target& target);

}  // namespace ingot
