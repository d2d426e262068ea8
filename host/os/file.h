// Reads a whole file into memory.
#pragma once

#include <filesystem>

#include "host/bytes.h"

namespace ingot {

// Returns the contents of the file at `path`. If the file cannot be read or is larger than 2 GiB,
// throws an `Error` that names the file and the cause.
Bytes read_file(const std::filesystem::path& path);

}  // namespace ingot
