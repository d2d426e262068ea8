// Loads shared libraries into this process.
#pragma once

#include <filesystem>
#include <string>

namespace ingot {

// Returns whether the file at `path` starts as a program or a library does. Throws if it cannot be
// read.
bool is_machine_code(const std::filesystem::path& path);

// Returns the address of `symbol` in the shared library at `path`, or null if it has none. The
// library stays loaded until the process ends. Throws if it cannot be loaded, or if its file has
// changed since it was.
const void* find_in_library(const std::filesystem::path& path, const std::string& symbol);

}  // namespace ingot
