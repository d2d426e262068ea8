// Imports an ONNX or TFLite model into a graph, and lists the operators that each importer knows.
#pragma once

#include <filesystem>

#include "compiler/import/options.h"
#include "compiler/import/row_facts.h"
#include "compiler/ir/graph.h"

namespace ingot {

// Fills `graph`, which must be empty, from an ONNX or TFLite file. The format is detected from the
// content. External weight files are looked for in `folder`. Returns what is known about the
// model's batch axis. If any nodes are unsupported, the error lists them all.
RowFacts import_model(Bytes file, const std::filesystem::path& folder, const ImportOptions& options,
                      Graph& graph);

// An operator that an importer supports.
struct OperatorInfo {
  std::string_view name;
  // The restrictions on that support, as text for the manual.
  std::string_view limits;
};
std::vector<OperatorInfo> onnx_operators();
std::vector<OperatorInfo> tflite_operators();

}  // namespace ingot
