// Chooses the compiler and flags for a target, and builds an export's static library.
#pragma once

#include "host/bytes.h"
#include "tools/export/texts.h"

namespace ingot::tools {

// The compiler commands, as Debian names them, and the flags for a target.
struct Toolchain {
  // Throws if the core does not support `float_abi`. An empty `float_abi` selects the core's
  // default, and an empty `compiler` selects Debian's.
  Toolchain(std::string_view core_name, std::string_view float_abi, std::string_view compiler);

  std::string core;
  std::string cxx;
  std::string c;
  std::string machine_flags;
  std::string link_flags;
  // If not, only the C compiler can link a program.
  bool has_cxx_library = true;
};

inline constexpr std::string_view kCompileFlags =
    "-std=c++20 -O2 -fno-exceptions -fno-rtti -ffunction-sections -fdata-sections";

// Compiles `source`, which is one of `files`, and returns the bytes of a static library of it.
Bytes build_library(const Texts& files, const std::string& source, const Toolchain& toolchain);

}  // namespace ingot::tools
