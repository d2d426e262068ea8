// Checks that the importer implements the version of an ONNX operator that a model uses.
#pragma once

#include "compiler/import/onnx/model.h"

namespace ingot::onnx {

// The newest opset of the default domain that the importer knows.
inline constexpr std::int64_t kNewestOpset = 29;

// Lists the newest opset that the importer knows in each domain, as in "ai.onnx 29, ai.onnx.ml 5".
std::string describe_newest_opsets();

// Throws unless the node's opset selects a version of its operator that Ingot knows.
void check_version(const NodeDefinition& node);

}  // namespace ingot::onnx
