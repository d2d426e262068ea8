// Turns the runtime's sources, which are embedded in this program, into one folder of files that
// compile without include paths or macro definitions.
#pragma once

#include <map>

#include "host/target.h"
#include "tools/export/c_text.h"

namespace ingot::tools {

// The contents of text files, keyed by path.
using Texts = std::map<std::string, std::string>;

// The first words of every exported runtime source, by which a later export recognises it.
inline constexpr std::string_view kBanner = "// Exported by Ingot";

// Returns the text of an embedded source file. `name` is its path as written in an `#include`.
std::string_view carried_source(std::string_view name);

// Returns the runtime's source files for the export `name`, with the given kernels and their SIMD
// variants for `target`. The files all go in one folder, with no subfolders.
Texts runtime_sources(const KernelNames& kernels, const Target& target, const std::string& name);

}  // namespace ingot::tools
