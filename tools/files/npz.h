// Reads NumPy's .npz files, which are zip archives of .npy files.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "host/tensor.h"

namespace ingot::tools {

// Returns the names of the file's arrays, in its order.
std::vector<std::string> list_npz(const std::filesystem::path& file);
Tensor read_npz(const std::filesystem::path& file, const std::string& name);

}  // namespace ingot::tools
