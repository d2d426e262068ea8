// Which versions of each TFLite operator the importer knows.
#pragma once

#include <cstdint>
#include <string_view>

namespace ingot::tflite {

// Throws if the version of this builtin operator is later than any that Ingot knows.
void check_version(std::string_view name, std::int32_t version);

}  // namespace ingot::tflite
