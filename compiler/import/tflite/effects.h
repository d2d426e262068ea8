// What a file's operators do besides computing their outputs, as far as it shows without running
// them.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <utility>

#include "compiler/import/tflite/file.h"

namespace ingot::tflite {

// A resource variable's container and name.
using ResourceName = std::pair<std::string, std::string>;
ResourceName resource_name(const VarHandleOptionsT& options);

// The operators that the outputs depend on and those that may change a variable, in their order.
Definitions operators_needed_for(const File& file, const Indices& outputs);

// The resource variables that a run may assign, not counting CALL_ONCE. Absent if it may be any,
// because a handle comes from another subgraph.
std::optional<std::set<ResourceName>> assigned_resources(const File& file);

}  // namespace ingot::tflite
