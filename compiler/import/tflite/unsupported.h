// Explains why Ingot refuses a TFLite operator.
#pragma once

#include <string_view>

namespace ingot::tflite {

std::string_view why_unsupported(std::string_view name);

}  // namespace ingot::tflite
