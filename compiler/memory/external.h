#pragma once

#include "compiler/memory/options.h"
#include "compiler/program/program.h"

namespace ingot {

// Gives each input and output that the options name a buffer of its own, which is the caller's.
void make_external(Program& program, const MemoryOptions& options);

}  // namespace ingot
