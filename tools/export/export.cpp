// Puts an exported folder together, and replaces an earlier export safely.
#include "tools/export/export.h"

#include <fmt/format.h>

#include <algorithm>

#include "host/custom_kernels.h"
#include "host/error.h"
#include "host/os/file.h"
#include "host/print.h"
#include "tools/export/model_files.h"
#include "tools/export/toolchain.h"
#include "tools/files/output_files.h"

namespace ingot::tools {
namespace {

namespace fs = std::filesystem;

std::string read_me(const Plan& plan, const std::string& name, bool is_library,
                    const std::string& command) {
  return fmt::format(
      "# {0}\n\nA model that Ingot compiled, with all the code that it needs. `{0}.h` and "
      "`ingot.h` are its interface, in C99.\n"
      "This builds `main.c`, which ends with status 0 if the model runs and passes any "
      "self-test:\n\n```sh\n{1}\n```\n\n"
      "In a project of your own, {2} For a board, link with its start-up code and linker script. "
      "It needs no heap. `main.c` defines no `main` without that `-D`, so it may stay in the "
      "project.\n\n{3}\n",
      name, command,
      is_library ? fmt::format("link `lib{}.a` and the C maths library.", name)
                 : fmt::format("compile `{0}.c` and `{0}_runtime/*.cpp`, with GCC 11, Clang 16 or "
                               "later and without fast-math.",
                               name),
      fmt::format(
          fmt::runtime(
              plan.consumes_inputs()
                  ? "A run consumes its inputs, so write all of them again before each run. "
                    "`{}_CONSUMES_INPUTS` in `{}.h` is 1 for such a plan."
                  : "A run leaves its inputs as they are, as long as `{}_CONSUMES_INPUTS` "
                    "in `{}.h` is 0."),
          in_capitals(name), name));
}

// Returns whether `ingot export`, of any release, wrote this file. It judges by the contents, since
// a folder that has been through version control loses the extended attributes of `write_files`.
bool is_exported(const fs::path& path) {
  const std::string text = existing_text(path);
  if (path.filename() == "ingot.h") return text.find("#define INGOT_INGOT_H") != std::string::npos;
  if (path.filename() == "operator.h")
    return text.find("#define INGOT_OPERATOR_H") != std::string::npos;
  if (path.extension() == ".a") {
    // The file is libNAME.a, and the runtime's symbols in it contain the namespace ingot_for_NAME.
    return text.find("ingot_for_" + path.stem().string().substr(3)) != std::string::npos;
  }
  return text.starts_with(kGenerated) || text.starts_with(kBanner);
}

// Returns the files of an earlier export named `name` that are not among the new `outputs`. That
// export may have had more kernels, or been a library instead of sources or the reverse. Its
// leftover files must be removed, or they would be linked with the new plan.
std::vector<fs::path> stale_files(const fs::path& folder, const std::string& name,
                                  std::span<const OutputFile> outputs) {
  std::vector<fs::path> files{folder / (name + ".c"), folder / fmt::format("lib{}.a", name)};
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

std::string export_plan(const Plan& plan, const fs::path& folder, const ExportOptions& options) {
  const std::string name = identifier_from(options.name);
  require(in_capitals(name) != "MAIN" && in_capitals(name) != "INGOT",
          "the name '{}' is taken; give --name another", name);
  const std::string core = options.core.empty() ? std::string(plan.target()) : options.core;
  Toolchain toolchain(core, options.float_abi);
  if (!options.compiler.empty()) toolchain.cxx = options.compiler;
  if (core != plan.target())
    note(fmt::format("the plan's weights are packed for {}, so on {} it may be slower",
                     printable(plan.target()), core));
  if (plan.has_shaders())
    note("an exported plan runs on the CPU, so its shaders only take up flash");

  const KernelNames kernels = table_for(plan, options.kernel_sets);
  const std::string runtime = name + "_runtime/";
  Texts files{{"ingot.h", std::string(carried_source("ingot/ingot.h"))},
              {name + ".h", header_for(plan, name)}};
  // The user puts the C code of each custom operator beside the export.
  std::string own_sources;
  for (const std::string_view kernel : kernels) {
    const std::string_view own = custom_operator_of(kernel);
    if (own.empty()) continue;
    files["ingot/operator.h"] = carried_source("ingot/operator.h");
    own_sources += fmt::format("{} {}_operator.c", own_sources.empty() ? " -I." : "", own);
    note(fmt::format("copy the C code of the custom operator '{}' to {}", own,
                     (folder / fmt::format("{}_operator.c", own)).string()));
  }
  Texts code{{name + ".c", source_for(plan, name, kernels)}};
  for (auto& [file, text] : runtime_sources(kernels, find_target(core), name))
    code[runtime + file] = std::move(text);
  code.insert(files.begin(), files.end());
  std::vector<OutputFile> outputs;
  if (options.is_library) {
    outputs.push_back({folder / fmt::format("lib{}.a", name), build_library(code, toolchain)});
  } else {
    files = std::move(code);
  }

  for (const auto& [file, text] : files) outputs.push_back({folder / file, to_bytes(text)});
  for (const OutputFile& output : outputs) {
    require(existing_text(output.path).empty() || is_exported(output.path),
            "cannot write {}: it is there already, and no export wrote it; give -o another folder "
            "or --name another name",
            output.path.string());
  }

  std::string command =
      options.is_library
          ? fmt::format("{0} -O2{1} {2} -D{3}_example=main main.c{4} lib{3}.a -lm -o {3}",
                        toolchain.c, toolchain.machine_flags, toolchain.link_flags, name,
                        own_sources)
          : fmt::format(
                "{0} {1}{2} {3} -D{4}_example=main main.c{5} {4}.c {4}_runtime/*.cpp -o {4}",
                toolchain.cxx, kCompileFlags, toolchain.machine_flags, toolchain.link_flags, name,
                own_sources);
  // The user may edit main.c and README.md, so existing ones are never overwritten.
  for (const auto& [file, text] :
       Texts{{"main.c", example_for(plan, name)},
             {"README.md", read_me(plan, name, options.is_library, command)}}) {
    if (!fs::exists(folder / file))
      outputs.push_back({folder / file, to_bytes(text)});
    else if (read_file(folder / file) != to_bytes(text))
      note(fmt::format("{} is there already, and is kept", (folder / file).string()));
  }
  write_files(outputs, stale_files(folder, name, outputs));
  return command;
}

}  // namespace ingot::tools
