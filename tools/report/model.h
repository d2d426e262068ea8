// The report on a model that has not been compiled yet.
#pragma once

#include <map>

#include "compiler/import/summary.h"

namespace ingot::tools {

// Returns the number of nodes of each operator.
std::map<std::string, std::size_t> count_operators(const ModelSummary& summary);

std::string to_text(const ModelSummary& summary, std::string_view title);

}  // namespace ingot::tools
