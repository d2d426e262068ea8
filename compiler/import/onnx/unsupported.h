// Explains to the user why an ONNX operator is not supported.
#pragma once

#include <string_view>

namespace ingot::onnx {

// Returns the error message for the operator `op`, which none of the importer's tables lists.
std::string_view why_unsupported(std::string_view op);

}  // namespace ingot::onnx
