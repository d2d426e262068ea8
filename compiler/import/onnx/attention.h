// The parts of attention that ONNX's operator and ONNX Runtime's fused ones share.
#pragma once

#include "compiler/ir/graph.h"

namespace ingot::onnx {

// Converts `x` from [batch, length, heads * size] to [batch, heads, length, size]. `join_heads` is
// the inverse.
Value split_heads(Value x, std::int64_t heads);
Value join_heads(Value x);

// Returns whether each query of `scores` [batch, heads, queries, keys] may see each key. The first
// `past` keys come before the first query.
Value is_causally_visible(Value scores, std::int64_t past);

}  // namespace ingot::onnx
