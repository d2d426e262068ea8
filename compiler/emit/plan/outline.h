#pragma once

#include "compiler/import/row_facts.h"
#include "compiler/program/program.h"

namespace ingot {

// For `Plan.outline`. Without `has_layers` it holds only the facts about rows, and is empty if
// there are none.
std::vector<std::uint8_t> outline_of(const Program& program, const RowFacts& rows, bool has_layers);

}  // namespace ingot
