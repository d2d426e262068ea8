// Puts an exported folder together, and replaces an earlier export safely.
#include "tools/export/export.h"

#include <fmt/format.h>

#include <algorithm>

#include "host/error.h"
#include "host/os/file.h"
#include "host/print.h"
#include "tools/export/example.h"
#include "tools/export/interface.h"
#include "tools/export/model_source.h"
#include "tools/export/sources.h"
#include "tools/export/toolchain.h"
#include "tools/files/output_files.h"

namespace ingot::tools {
namespace {

namespace fs = std::filesystem;

std::string read_me(const Plan& plan, const std::string& name, bool is_library,
                    const std::string& command) {
  return fmt::format(
      "# {0}\n\nA model that Ingot compiled, with all the code that it needs. `{0}.h` "
      "is its interface, in C99.\n"
      "This builds `main.c`, which ends with status 0 if the model runs and passes any "
      "self-test:\n\n```sh\n{1}\n```\n\n"
      "In a project of your own, {2} For a board, link with its start-up code and linker script. "
      "It needs no heap. `main.c` defines no `main` without that `-D`, so it may stay in the "
      "project.\n\n{3}\n",
      name, command,
      is_library ? fmt::format("link `lib{}.a` and the C maths library.", name)
                 : fmt::format("compile `{0}.cpp`, with GCC 11, Clang 16 or "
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

std::string example_for(const Plan& plan, const std::string& name) {
  return fmt::format(
      "#include \"{0}.h\"\n// To make this a program of its own, compile it with "
      "-D{0}_example=main.\nint {0}_example(void) {{\n{1}  return (int)status.code;\n}}\n",
      name, example_statements(plan, name));
}

std::string source_for(const Plan& plan, const std::string& name, const Target& target,
                       const ExportOptions& options) {
  const RuntimeChoice choice{
      name, options.is_direct ? direct_kernels(plan) : table_for(plan, options.kernel_sets),
      options.is_direct};
  return fmt::format(
      "{} It holds Ingot {}, under the Apache License 2.0,\n// and at its end the model.\n"
      "#include \"{}.h\"\n\n{}\n// ---- The model\n{}",
      kGenerated, INGOT_VERSION, name, runtime_source(choice, target),
      options.is_direct ? direct_source(plan, name) : plan_source(plan, name, choice.kernels));
}

// Returns whether `ingot export`, of any release, wrote this file. It judges by the contents, since
// a folder that has been through version control loses the extended attributes of `write_files`.
bool is_exported(const fs::path& path) {
  const std::string text = existing_text(path);
  if (path.filename() == "ingot.h") return text.find("#define INGOT_INGOT_H") != std::string::npos;
  if (path.extension() == ".a") {
    // The file is libNAME.a, and the runtime's symbols in it contain the namespace ingot_for_NAME.
    return text.find("ingot_for_" + path.stem().string().substr(3)) != std::string::npos;
  }
  return text.starts_with(kGenerated) || text.starts_with("// Exported by Ingot");
}

// Returns the files of an earlier export named `name` that are not among the new `outputs`. That
// export may have had more kernels, or been a library instead of sources or the reverse. Its
// leftover files must be removed, or they would be linked with the new plan.
std::vector<fs::path> stale_files(const fs::path& folder, const std::string& name,
                                  std::span<const OutputFile> outputs) {
  std::vector<fs::path> files{folder / (name + ".c"), folder / (name + ".cpp"), folder / fmt::format("lib{}.a", name)};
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

  const std::string source = name + ".cpp";
  Texts files{{name + ".h", header_for(plan, name, options.is_direct)},
              {source, source_for(plan, name, find_target(core), options)}};
  std::vector<OutputFile> outputs;
  if (options.is_library) {
    outputs.push_back(
        {folder / fmt::format("lib{}.a", name), build_library(files, source, toolchain)});
    files.erase(source);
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
          ? fmt::format("{0} -O2{1} {2} -D{3}_example=main main.c lib{3}.a -lm -o {3}", toolchain.c,
                        toolchain.machine_flags, toolchain.link_flags, name)
          : fmt::format("{0} {1}{2} {3} -D{4}_example=main main.c {4}.cpp -o {4}",
                        toolchain.cxx, kCompileFlags, toolchain.machine_flags, toolchain.link_flags,
                        name);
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
