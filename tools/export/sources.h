// The runtime's sources, which this program carries, as a folder that needs no flags to compile.
#pragma once

#include <map>

#include "host/target.h"
#include "tools/export/c_text.h"

namespace ingot::tools {

// Texts by their paths.
using Texts = std::map<std::string, std::string>;

// Every exported source starts with this.
inline constexpr std::string_view kBanner = "// Exported by Ingot";

// A file as `#include` names it.
std::string_view carried_source(std::string_view name);

// The runtime with these kernels, and with the SIMD variants of the target. All lie side by side.
Texts runtime_sources(const KernelNames& kernels, const Target& target, const std::string& name);

}  // namespace ingot::tools
