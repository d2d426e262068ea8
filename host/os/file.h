#pragma once

#include <filesystem>

#include "host/bytes.h"

namespace ingot {

// Throws an `Error` that names the file and the cause.
Bytes read_file(const std::filesystem::path& path);

}  // namespace ingot
