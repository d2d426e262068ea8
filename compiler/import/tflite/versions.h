// Checks that the importer knows the version of a TFLite operator that a model uses.
#pragma once

#include <cstdint>
#include <string_view>

namespace ingot::tflite {

// The one version of TFLite's schema that the importer reads.
inline constexpr std::uint32_t kSchemaVersion = 3;

// Throws if `version` of the builtin operator `name` is newer than any that Ingot knows.
void check_version(std::string_view name, std::int32_t version);

}  // namespace ingot::tflite
