#pragma once

#include "host/bytes.h"
#include "tools/export/export.h"
#include "tools/export/sources.h"

namespace ingot::tools {

// Debian's compilers for a target.
struct Toolchain {
  // Throws if the core has no such float ABI. Empty stands for the default.
  Toolchain(std::string_view core, std::string_view float_abi);

  std::string cxx;
  std::string c;
  std::string machine_flags;
  std::string link_flags;
};

inline constexpr std::string_view kCompileFlags =
    "-std=c++20 -O2 -fno-exceptions -fno-rtti -ffunction-sections -fdata-sections";

// Compiles the .c and .cpp files among these into a static library.
Bytes build_library(const Texts& files, const Toolchain& toolchain);

}  // namespace ingot::tools
