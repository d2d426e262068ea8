// Recognises the Loop nodes that PyTorch exports for nn.EmbeddingBag.
#pragma once

#include "compiler/import/onnx/operators.h"

namespace ingot::onnx {

// If `loop` is one of the loops that PyTorch's exporters write for nn.EmbeddingBag, returns its
// outputs, computed by a single gather-and-reduce step. Otherwise returns nothing.
std::optional<Outputs> recognize_bags(const Call& loop, const Subgraph& body);

}  // namespace ingot::onnx
