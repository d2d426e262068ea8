#pragma once

#include "compiler/graph/graph.h"
#include "compiler/import/options.h"

namespace ingot::tflite {

void import(const Bytes& bytes, const ImportOptions& options, Graph& graph);

}  // namespace ingot::tflite
