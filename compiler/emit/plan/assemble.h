// Assembles a plan from a program whose buffers have been given addresses.
#pragma once

#include "compiler/memory/place.h"
#include "compiler/program/constant_pool.h"
#include "compiler/program/program.h"
#include "format/plan_generated.h"

namespace ingot {

// Returns the plan for `program`, with the buffer addresses in `placement`. The plan has no shaders
// or self-test yet.
// The constants go to `constants`, and not to the result, since entry points share them. The
// result's list of kernels starts with `kernels`.
fb::PlanT assemble(const Program& program, const Placement& placement, const Target& target,
                   ConstantPool& constants, std::vector<std::string> kernels = {});

}  // namespace ingot
