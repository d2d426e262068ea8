// Implements --float32, which lets Ingot compile an ONNX model that uses float64.
#pragma once

#include <string_view>

#include "compiler/import/onnx/model.h"

namespace ingot::onnx {

inline constexpr std::string_view kFloat64Advice =
    "Ingot does not compute in float64; give --float32 to compute in that instead, or export the "
    "model for float32 inputs";

// Changes every float64 input, weight and cast in `model` to float32. The thresholds of tree
// ensembles keep their exact float64 values.
void narrow_to_float32(Model& model);

}  // namespace ingot::onnx
