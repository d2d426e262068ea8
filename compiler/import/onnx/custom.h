// Imports an ONNX node that calls one of the user's operators.
#pragma once

#include "compiler/import/custom/description.h"
#include "compiler/import/onnx/model.h"
#include "compiler/ir/graph.h"

namespace ingot::onnx {

// `runs_once` says whether the node is in the main graph.
Values import_custom(const custom::Overloads& overloads, const NodeDefinition& node,
                     const Values& inputs, bool runs_once);

}  // namespace ingot::onnx
