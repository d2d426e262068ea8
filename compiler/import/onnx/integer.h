// The arithmetic of dynamic quantisation, which ONNX Runtime's fused operators share.
#pragma once

#include <array>
#include "compiler/import/onnx/operators.h"

namespace ingot::onnx {

// Returns the float32 product of the 8-bit matrices `a` and `b`, plus `bias`. Each matrix comes as
// its elements, its scales and its zero points. The zero points and `bias` may be null.
Value scaled_product(const std::array<Value, 3>& a, const std::array<Value, 3>& b, Value bias);

}  // namespace ingot::onnx
