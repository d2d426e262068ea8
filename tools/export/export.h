// Exports a plan with all the runtime code that it needs, for a project that does not use Ingot's
// build system.
#pragma once

#include <ingot/plan.h>

#include <filesystem>
#include <string>
#include <vector>

namespace ingot::tools {

enum class Ecosystem : std::uint8_t { kNone, kZephyr, kEspIdf, kArduino, kPlatformio };

struct ExportOptions {
  std::string name;
  std::vector<std::string> kernel_sets;
  Ecosystem ecosystem = Ecosystem::kNone;
  std::string main_file = "main.c";  // The example of a plain folder.
  bool is_direct = false;
  bool is_library = false;
  // These apply only if `is_library` is set. An empty string selects the default.
  std::string core;
  std::string float_abi;
  std::string compiler;
};

// Writes the exported files into `folder`, and returns a sentence and a shell command that say
// how to build the example from inside that folder.
std::string export_plan(const Plan& plan, const std::filesystem::path& folder,
                        ExportOptions options);

}  // namespace ingot::tools
