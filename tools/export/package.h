// The files that surround an export's header and source: for a plain folder, or for the package of
// an ecosystem.
#pragma once

#include <ingot/plan.h>

#include <vector>

#include "tools/export/export.h"
#include "tools/export/texts.h"
#include "tools/export/toolchain.h"

namespace ingot::tools {

struct Package {
  // The folder of the header and the source. It is empty or ends in a slash.
  std::string source_folder;
  // The folders that each get the library, if there is one.
  std::vector<std::string> library_folders;
  // Whether the source stays beside a library, for the boards that the library does not fit.
  bool keeps_source = false;
  // The files that tell the ecosystem's tools how to build it. Each export writes them anew.
  Texts manifests;
  // The files that the user may edit, which an export never replaces.
  Texts examples;
  // A sentence that says how to build the example, and the command for that.
  std::string advice;
  std::string command;
};

// `operator_files` are the C sources of custom operators, which the user puts beside the export's.
Package package_for(const Plan& plan, const std::string& name, const ExportOptions& options,
                    const Toolchain& toolchain, std::span<const std::string> operator_files);

}  // namespace ingot::tools
