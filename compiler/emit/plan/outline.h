// A plan's outline is optional metadata for tools. It says which tensor each step computes, and
// whether the first axis is a batch axis.
#pragma once

#include "compiler/import/row_facts.h"
#include "compiler/program/program.h"

namespace ingot {

// Returns the serialised `Plan.outline`. If `has_layers` is false, the outline holds only the
// batch-axis facts in `rows`, and is empty if there are no such facts.
std::vector<std::uint8_t> outline_of(const Program& program, const RowFacts& rows, bool has_layers);

}  // namespace ingot
