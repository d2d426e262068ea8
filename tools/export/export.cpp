// Puts an exported folder together, and replaces an earlier export safely.
#include "tools/export/export.h"

#include <fmt/format.h>

#include <algorithm>

#include "host/error.h"
#include "host/os/file.h"
#include "host/print.h"
#include "tools/export/carried.h"
#include "tools/export/interface.h"
#include "tools/export/model_source.h"
#include "tools/export/package.h"
#include "tools/export/paths.h"
#include "tools/export/sources.h"
#include "tools/export/toolchain.h"
#include "tools/files/output_files.h"

namespace ingot::tools {
namespace {

namespace fs = std::filesystem;

std::string source_for(const Plan& plan, const RuntimeChoice& choice, const Target& target) {
  const std::string& name = choice.name;
  return fmt::format(
      "// {} It holds Ingot {}, under the Apache License 2.0,\n// and at its end the model.\n"
      "#include \"{}.h\"\n\n{}{}\n// ---- The model\n{}",
      kGenerated, INGOT_VERSION, name, choice.is_direct ? define_paths(plan, target) : "",
      runtime_source(choice, target),
      choice.is_direct ? direct_source(plan, name) : plan_source(plan, name, choice.kernels));
}

// A package puts its header on the include path, where it would hide a standard one of that name.
bool is_taken(const std::string& name, Ecosystem ecosystem) {
  constexpr std::array kHeaders{"ASSERT", "COMPLEX", "CTYPE",  "ERRNO", "FEATURES",
                                "FLOAT",  "LIMITS",  "LOCALE", "MATH",  "MEMORY",
                                "SIGNAL", "STRING",  "TIME"};
  const std::string capitals = in_capitals(name);
  return capitals == "MAIN" || capitals == "INGOT" || capitals.starts_with("INGOT_") ||
         (ecosystem != Ecosystem::kNone && std::ranges::count(kHeaders, capitals) != 0);
}

// Returns whether `ingot export`, of any release, wrote this file. It judges by the contents, since
// a folder that has been through version control loses the extended attributes of `write_files`.
bool is_exported(const fs::path& path) {
  const std::string text = existing_text(path);
  if (path.filename() == "operator.h")
    return text.find("#define INGOT_OPERATOR_H") != std::string::npos;
  if (path.extension() == ".a") {
    // The file is libNAME.a, and the runtime's symbols in it contain the namespace ingot_for_NAME.
    return text.find("ingot_for_" + path.stem().string().substr(3)) != std::string::npos;
  }
  // The mark follows the sign of a comment, or the first key of a JSON file.
  return text.find(kGenerated) < 32 || text.starts_with("// Exported by Ingot");
}

// Returns the files of an earlier export named `name` that are not among the new `outputs`. That
// export may be of an earlier release, or a library instead of a source or the reverse. Its
// leftover files must be removed, or they would be linked with the new plan.
std::vector<fs::path> stale_files(const fs::path& folder, const std::string& name,
                                  const Package& package, std::span<const OutputFile> outputs) {
  std::vector<fs::path> files{folder / (name + ".c"),
                              folder / package.source_folder / (name + ".cpp")};
  for (const std::string& own : package.library_folders)
    files.push_back(folder / own / fmt::format("lib{}.a", name));
  std::error_code is_missing;
  for (const auto& entry : fs::directory_iterator(folder / (name + "_runtime"), is_missing)) {
    if (entry.path().extension() != ".a") files.push_back(entry.path());
  }
  std::erase_if(files, [&](const fs::path& path) {
    return std::ranges::count(outputs, path, &OutputFile::path) != 0 || !is_exported(path);
  });
  return files;
}

}  // namespace

std::string export_plan(const Plan& plan, const fs::path& folder, ExportOptions options) {
  const std::string name = identifier_from(options.name);
  require(!is_taken(name, options.ecosystem), "the name '{}' is taken; give --name another", name);
  if (const std::string old = existing_text(folder / options.main_file);
      old.find("_example(void)") != std::string::npos &&
      old.find(" " + name + "_example(void)") == std::string::npos)
    options.main_file = name + "_main.c";  // The other is the example of another export.
  const std::string core = options.core.empty() ? std::string(plan.target()) : options.core;
  const Toolchain toolchain(core, options.float_abi, options.compiler);
  if (core != plan.target())
    note(fmt::format("the plan's weights are packed for {}, so on {} it may be slower",
                     printable(plan.target()), core));
  if (plan.has_shaders())
    note("an exported plan runs on the CPU, so its shaders only take up flash");

  const KernelNames kernels =
      options.is_direct ? direct_kernels(plan) : table_for(plan, options.kernel_sets);
  std::vector<std::string> operator_files = operators_among(kernels);
  for (std::string& file : operator_files) file += "_operator.c";
  const Package package = package_for(plan, name, options, toolchain, operator_files);
  const std::string source = name + ".cpp";
  Texts code{{name + ".h", header_for(plan, name, options.is_direct)},
             {source, source_for(plan, {name, kernels, options.is_direct}, find_target(core))}};
  for (const std::string& file : operator_files) {
    code["ingot/operator.h"] = carried_source("ingot/operator.h");
    if (!fs::exists(folder / package.source_folder / file))
      note(fmt::format("copy your custom operator's C code to {}",
                       (folder / package.source_folder / file).string()));
  }
  std::vector<OutputFile> outputs;
  if (options.is_library) {
    const Bytes library = build_library(code, source, toolchain);
    for (const std::string& own : package.library_folders)
      outputs.push_back({folder / own / fmt::format("lib{}.a", name), library});
    if (!package.keeps_source) code.erase(source);
  }
  for (const auto& [file, text] : code)
    outputs.push_back({folder / package.source_folder / file, to_bytes(text)});
  for (const auto& [file, text] : package.manifests)
    outputs.push_back({folder / file, to_bytes(text)});
  for (const OutputFile& output : outputs) {
    require(existing_text(output.path).empty() || is_exported(output.path),
            "cannot write {}: it is there already, and no export wrote it; give -o another folder "
            "or --name another name",
            output.path.string());
  }

  for (const auto& [file, text] : package.examples) {
    if (!fs::exists(folder / file))
      outputs.push_back({folder / file, to_bytes(text)});
    else if (read_file(folder / file) != to_bytes(text))
      note(fmt::format("{} is there already, and is kept", (folder / file).string()));
  }
  write_files(outputs, stale_files(folder, name, package, outputs));
  // Release 0.1 kept its sources in this folder, which goes if nothing else is in it.
  if (std::error_code ignored; fs::is_directory(folder / (name + "_runtime")))
    fs::remove(folder / (name + "_runtime"), ignored);
  return fmt::format("{}:\n  {}", package.advice, package.command);
}

}  // namespace ingot::tools
