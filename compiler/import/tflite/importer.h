#pragma once

#include "compiler/import/options.h"
#include "compiler/ir/graph.h"

namespace ingot::tflite {

void import(const Bytes& bytes, const ImportOptions& options, Graph& graph);

}  // namespace ingot::tflite
