// Imports an ONNX or TFLite model into a graph.
#pragma once

#include <filesystem>

#include "compiler/import/options.h"
#include "compiler/import/row_facts.h"
#include "compiler/import/summary.h"
#include "compiler/ir/graph.h"

namespace ingot {

// Fills `graph`, which must be empty, from an ONNX or TFLite file. The format is detected from the
// content. External weight files are looked for in `folder`. Returns what is known about the
// model's batch axis. If any nodes are unsupported, the error lists them all.
RowFacts import_model(Bytes file, const std::filesystem::path& folder, const ImportOptions& options,
                      Graph& graph);

// Returns the names of a TFLite file's signatures. An ONNX model has none.
std::vector<std::string> signatures_in(const Bytes& file);

std::vector<DeclaredInput> declared_inputs(const Bytes& file, const std::filesystem::path& folder,
                                           const std::string& signature);

// Describes a model file, and says what stops `import_model` with these options. Throws only if the
// file cannot be read as a model at all.
ModelSummary summarize_model(Bytes file, const std::filesystem::path& folder,
                             ImportOptions options);

}  // namespace ingot
