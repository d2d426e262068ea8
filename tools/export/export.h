// A plan with all the code that it needs, for a project that knows nothing of Ingot's build.
#pragma once

#include <ingot/plan.h>

#include <filesystem>
#include <string>
#include <vector>

namespace ingot::tools {

struct ExportOptions {
  std::string name;
  std::vector<std::string> kernel_sets;
  bool is_library = false;
  // For the library. Each has a default.
  std::string core;
  std::string float_abi;
  std::string compiler;
};

// Writes the folder, and returns the command that builds its example there.
std::string export_plan(const Plan& plan, const std::filesystem::path& folder,
                        const ExportOptions& options);

}  // namespace ingot::tools
