#pragma once

#include <string_view>

namespace ingot::onnx {

// What to tell the user about an operator that no table has.
std::string_view why_unsupported(std::string_view op);

}  // namespace ingot::onnx
