// Quantises a float graph into the most accurate plan that fits the budgets for RAM and flash.
#pragma once

#include "compiler/compile.h"

namespace ingot {

Compiled compile_quantized(Graph& graph, const CompileOptions& options, const RowFacts& rows);

}  // namespace ingot
