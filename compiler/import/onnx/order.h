// Follows the dependencies between the nodes of an ONNX graph.
//
// Nodes are put into topological order when a model is read. ONNX requires that order, but some
// tools break it, such as ONNX Runtime's float16 converter, and runtimes accept their files.
#pragma once

#include <set>
#include "compiler/import/onnx/model.h"

namespace ingot::onnx {

// Moves each node ahead of its first reader, and otherwise keeps the order. Throws on a cycle.
void sort_topologically(std::vector<NodeDefinition>& nodes);

// Returns, in order, those of `nodes` that the tensors `needed` depend on, and adds the tensors
// that those nodes read to `needed`.
std::vector<const NodeDefinition*> nodes_needed(const std::vector<NodeDefinition>& nodes,
                                                std::set<std::string>& needed);

}  // namespace ingot::onnx
