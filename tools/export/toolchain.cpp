// Runs the target's compiler and archiver in a temporary folder.
#include "tools/export/toolchain.h"

#include <cerrno>
#include <cstdlib>
#include <cstring>

#include "host/error.h"
#include "host/os/child.h"
#include "host/os/file.h"
#include "host/os/held_signals.h"
#include "host/target.h"
#include "tools/files/output_files.h"

namespace ingot::tools {
namespace {

namespace fs = std::filesystem;

class ScratchFolder {
 public:
  ScratchFolder() {
    std::string pattern = fs::temp_directory_path() / "ingot-XXXXXX";
    if (mkdtemp(pattern.data()) == nullptr)
      fail("cannot make {}: {}", pattern, std::strerror(errno));
    path_ = pattern;
  }
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder() {
    std::error_code ignored;
    fs::remove_all(path_, ignored);
  }

  const fs::path& path() const { return path_; }

 private:
  fs::path path_;
};

// A shell script that runs in `folder` as a child process, with `$1` set to the compiler. Its
// output goes to standard error.
class Job {
 public:
  Job(const std::string& script, const fs::path& folder, const std::string& compiler)
      : child_({"/bin/sh", "-c",
                "cd \"$2\" && export TMPDIR=\"$2\" && { " + script + "; } >&2 && echo done", "sh",
                compiler, folder},
               Child::Ending::kKill) {}

  bool succeeds() {
    while (child_.read(std::chrono::steady_clock::now() + std::chrono::milliseconds(50)).empty()) {
      require(!HeldSignals::one_has_come(), "interrupted, so nothing was written");
      if (child_.has_hung_up()) return false;
    }
    return true;
  }

 private:
  Child child_;
};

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
  const std::string compiler = toolchain.cxx.find('/') != std::string::npos
                                   ? fs::absolute(toolchain.cxx).string()
                                   : toolchain.cxx;
  require(Job(R"(command -v "$1" >/dev/null)", scratch.path(), compiler).succeeds(),
          "the library needs the compiler {}; install it, or name another with --compiler",
          toolchain.cxx);
  std::vector<OutputFile> written;
  for (const auto& [name, text] : files) written.push_back({scratch.path() / name, to_bytes(text)});
  write_files(written);

  const std::string compile = fmt::format(
      R"("$1" {}{} -fno-threadsafe-statics -fno-math-errno -Wno-psabi {} -c {})", kCompileFlags,
      toolchain.machine_flags, toolchain.machine_flags.empty() ? "-fPIC" : "", source);
  require(Job(compile, scratch.path(), compiler).succeeds(),
          "{} could not compile {}; it must be GCC 11, Clang 16 or later", toolchain.cxx, source);
  require(Job(R"sh("$("$1" -print-prog-name=ar)" rcsD library.a *.o)sh", scratch.path(), compiler)
              .succeeds(),
          "the compiler's `ar` could not make the library");
  return read_file(scratch.path() / "library.a");
}

}  // namespace ingot::tools
