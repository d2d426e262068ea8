// Imports an ONNX or TFLite model into a graph.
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

}  // namespace ingot
