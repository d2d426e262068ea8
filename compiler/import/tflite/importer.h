// The entry point of the TFLite importer, which builds a graph from the bytes of a file.
#pragma once

#include "compiler/import/options.h"
#include "compiler/ir/graph.h"

namespace ingot::tflite {

void import(const Bytes& bytes, const ImportOptions& options, Graph& graph);

}  // namespace ingot::tflite
