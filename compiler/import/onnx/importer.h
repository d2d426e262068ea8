// The entry point of the ONNX importer, which builds a graph from a parsed model.
#pragma once

#include "compiler/import/onnx/model.h"
#include "compiler/ir/graph.h"

namespace ingot::onnx {

void import(Model model, const ImportOptions& options, Graph& graph);

}  // namespace ingot::onnx
