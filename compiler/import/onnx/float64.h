#pragma once

#include <string_view>

#include "compiler/import/onnx/model.h"

namespace ingot::onnx {

inline constexpr std::string_view kFloat64Advice =
    "Ingot does not compute in float64; give --float32 to compute in that instead, or export the "
    "model for float32 inputs";

// Makes every float64 input, weight and cast float32. Trees keep their exact thresholds.
void narrow_to_float32(Model& model);

}  // namespace ingot::onnx
