// The entry points of the TFLite importer, which builds a graph from a file.
#pragma once

#include "compiler/import/summary.h"
#include "compiler/import/tflite/file.h"

namespace ingot::tflite {

void import(const File& file, const ImportOptions& options, Graph& graph);

// Makes the tensors `options.inputs` inputs of `file`, and drops the inputs that are no longer
// read.
void cut_inputs(File& file, const ImportOptions& options);

// Describes the subgraph of `signature`. If that names none, it describes the first signature.
ModelSummary summarize(const Bytes& bytes, const std::string& signature);

}  // namespace ingot::tflite
