#pragma once

#include "compiler/graph/graph.h"
#include "compiler/import/onnx/model.h"

namespace ingot::onnx {

void import(Model model, const ImportOptions& options, Graph& graph);

}  // namespace ingot::onnx
