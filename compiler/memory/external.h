// Moves a model's inputs and outputs out of the arena, into external buffers that the caller owns.
#pragma once

#include "compiler/memory/options.h"
#include "compiler/program/program.h"

namespace ingot {

// Gives an external buffer, which the caller owns, to each input and output that `options` selects.
// Throws if `options` names an input or output that does not exist.
void make_external(Program& program, const MemoryOptions& options);

}  // namespace ingot
