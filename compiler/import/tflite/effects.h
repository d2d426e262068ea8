// Static analysis of the side effects of a TFLite file's operators, such as assignments to
// variables.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <utility>

#include "compiler/import/tflite/file.h"

namespace ingot::tflite {

// Identifies a resource variable by its container and its shared name.
using ResourceName = std::pair<std::string, std::string>;
ResourceName resource_name(const VarHandleOptionsT& options);

// Returns, in file order, the operators that `outputs` depend on and the operators that may change
// a variable.
Definitions operators_needed_for(const File& file, const Indices& outputs);

// Returns the resource variables that a run may assign, not counting assignments under CALL_ONCE.
// Returns nothing if any variable may be assigned, which is the case when an assignment's handle
// comes from another subgraph.
std::optional<std::set<ResourceName>> assigned_resources(const File& file);

}  // namespace ingot::tflite
