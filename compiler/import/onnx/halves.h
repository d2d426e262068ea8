// Computes ONNX's float16 operators in float32.
//
// An operator's float16 operands are widened, and its results are cast back in a way that the next
// widening undoes. So a float16 graph rounds only at its outputs and where it has a Cast.
#pragma once

#include "compiler/import/onnx/model.h"
#include "compiler/ir/graph.h"

namespace ingot::onnx {

// Widens the float16 values among `inputs`, unless the operator `op` takes them as they are.
// Returns whether its float32 results must then be made float16.
bool widen_halves(std::string_view op, Values& inputs);
void narrow_to_halves(std::string_view op, Values& results);

}  // namespace ingot::onnx
