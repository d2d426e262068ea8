#pragma once

#include "compiler/import/onnx/operators.h"

namespace ingot::onnx {

// If the Loop is one of those that PyTorch's exporters write for nn.EmbeddingBag: its outputs,
// from one gather-and-reduce step.
std::optional<Outputs> recognize_bags(const Call& loop, const Subgraph& body);

}  // namespace ingot::onnx
