// Runs the target's compiler and archiver in a temporary folder.
#include "tools/export/toolchain.h"

#include <algorithm>
#include <ranges>

#include "host/error.h"
#include "host/os/child.h"
#include "host/os/file.h"
#include "host/os/held_signals.h"
#include "host/target.h"
#include "tools/files/output_files.h"

namespace ingot::tools {
namespace {

namespace fs = std::filesystem;

std::vector<std::string> words_of(std::string_view text) {
  std::vector<std::string> words;
  for (const auto word : std::views::split(text, ' ')) {
    if (!word.empty()) words.emplace_back(word.begin(), word.end());
  }
  return words;
}

}  // namespace

Toolchain::Toolchain(std::string_view core_name, std::string_view float_abi,
                     std::string_view compiler)
    : core(core_name) {
  const Target& target = find_target(core);
  require(float_abi.empty() || target.is_bare_metal() || float_abi == "hard",
          "--float-abi is for Cortex-M; on Linux it is the compiler's");
  const bool is_native = &target == &find_target("host");
  const std::string usual = is_native ? "c++" : fmt::format("{}g++", target.compiler_prefix);
  cxx = compiler.empty() ? usual : compiler;
  c = is_native ? "cc" : fmt::format("{}gcc", target.compiler_prefix);
  link_flags = "-Wl,--gc-sections";
  if (!target.is_bare_metal()) return;
  link_flags += fmt::format(" {}", target.link_flags);
  if (float_abi.empty()) float_abi = target.float_abi;
  require(target.float_abi == "hard" || float_abi == "soft",
          "{} has no FPU, so its float ABI is soft", target.name);
  machine_flags = fmt::format(" {}", target.machine_flags);
  // On RISC-V the float ABI is a part of -mabi.
  if ((target.features & feature::kRiscv) == 0)
    machine_flags += fmt::format(" -mfloat-abi={}", float_abi);
  if (target.c_library_flags.empty()) return;
  if (cxx == usual || cxx == "/usr/bin/" + usual) {
    has_cxx_library = false;
    machine_flags += fmt::format(" {}", target.c_library_flags);
  } else {
    // A vendor's compiler finds its own libraries, and its example links with its own C compiler.
    if (cxx.ends_with("g++")) c = cxx.substr(0, cxx.size() - 2) + "cc";
    link_flags = fmt::format("-Wl,--gc-sections {}", Target().link_flags);
  }
}

Bytes build_library(const Texts& files, const std::string& source, const Toolchain& toolchain) {
  const HeldSignals held;
  const ScratchFolder scratch;
  std::vector<OutputFile> written;
  for (const auto& [name, text] : files) written.push_back({scratch.path() / name, to_bytes(text)});
  write_files(written);

  const auto run = [&](const std::string& program, std::string_view arguments) {
    std::vector<std::string> command = words_of(arguments);
    command.insert(command.begin(), program);
    return Child(command, Child::Ending::kKill, scratch.path()).finish();
  };
  const std::string compiler = fs::path(toolchain.cxx).has_parent_path()
                                   ? fs::absolute(toolchain.cxx).string()
                                   : toolchain.cxx;
  // With -pipe, a compiler that is killed leaves no temporary files.
  const std::string object = fs::path(source).replace_extension(".o").string();
  const std::string flags = fmt::format(
      "{}{} -fno-threadsafe-statics -fno-math-errno -Wno-psabi {} -pipe -c {} -o {}", kCompileFlags,
      toolchain.machine_flags, toolchain.machine_flags.empty() ? "-fPIC" : "", source, object);
  try {
    require(run(compiler, flags).has_value(),
            "{} could not compile {}; it must be GCC 11, Clang 16 or later", toolchain.cxx, source);
  } catch (const NoSuchProgram&) {
    fail("the library needs the compiler {}; install it, or name another with --compiler",
         toolchain.cxx);
  }
  const std::string archiver = run(compiler, "-print-prog-name=ar").value_or("ar");
  require(run(archiver.substr(0, archiver.find_first_of("\r\n")), "rcsD library.a " + object)
              .has_value(),
          "the compiler's `ar` could not make the library");
  return read_file(scratch.path() / "library.a");
}

}  // namespace ingot::tools
