// Tells ordinary files from pipes and devices.
#pragma once

#include <filesystem>

namespace ingot {

// Returns whether the system keeps this name for a device in every folder, as Windows does with NUL
// and aux.npy.
bool is_reserved_name(const std::filesystem::path& path);

// Returns whether `path` names something other than an ordinary file or the place for a new one.
bool is_special_file(const std::filesystem::path& path);

}  // namespace ingot
