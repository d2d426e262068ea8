// Reads NumPy's .npz files, which are zip archives of .npy files.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "tools/files/stack.h"

namespace ingot::tools {

// Returns the names of the file's arrays, in its order.
std::vector<std::string> list_npz(const std::filesystem::path& file);
// Unpacks an array into a temporary file, and opens that.
Stack open_npz(const std::filesystem::path& file, const std::string& name);

}  // namespace ingot::tools
