// Checks that the importer knows the version of a TFLite operator that a model uses.
#pragma once

#include <cstdint>
#include <string_view>

namespace ingot::tflite {

// Throws if `version` of the builtin operator `name` is newer than any that Ingot knows.
void check_version(std::string_view name, std::int32_t version);

}  // namespace ingot::tflite
