// Decides which entry points a plan has, and which of the user's options each one takes.
#pragma once

#include <span>

#include "compiler/compile.h"

namespace ingot {

struct EntrySource {
  std::string name;
  std::size_t model;  // An index into the models.
  ImportOptions options;
  // Whether the plan may do without it. A file's signatures beside `serving_default` are optional,
  // because they often serve training.
  bool is_optional = false;
};

// Returns an entry point for each model, or for each signature of a TFLite file that has several.
std::vector<EntrySource> list_entry_points(std::span<const ModelFile> models,
                                           const CompileOptions& options);

}  // namespace ingot
