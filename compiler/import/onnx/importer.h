// The entry point of the ONNX importer, which builds a graph from a parsed model.
#pragma once

#include "compiler/import/onnx/model.h"
#include "compiler/import/summary.h"
#include "compiler/ir/graph.h"

namespace ingot::onnx {

void import(Model model, const ImportOptions& options, Graph& graph);

// Makes the tensors `options.inputs` inputs of `model`, and drops the inputs that are no longer
// read. A tensor whose type is neither declared nor computed by supported nodes is taken as
// float32, unless its name has a suffix such as ":int64". The suffixes are removed from `options`.
void cut_inputs(Model& model, ImportOptions& options);

ModelSummary summarize(const Model& model);

// Returns whether `node` is a loop or a recurrent layer.
bool may_repeat(const NodeDefinition& node);

}  // namespace ingot::onnx
