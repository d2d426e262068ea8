#pragma once

#include <filesystem>

#include "compiler/import/options.h"
#include "compiler/import/row_facts.h"
#include "compiler/ir/graph.h"

namespace ingot {

// Builds an empty `graph` from an ONNX or TFLite file, told apart by content. External weights are
// looked for in `folder`. If nodes are not supported, the error lists them all.
RowFacts import_model(Bytes file, const std::filesystem::path& folder, const ImportOptions& options,
                      Graph& graph);

// An operator that an importer knows.
struct OperatorInfo {
  std::string_view name;
  // What it does not cover, for the manual.
  std::string_view limits;
};
std::vector<OperatorInfo> onnx_operators();
std::vector<OperatorInfo> tflite_operators();

}  // namespace ingot
