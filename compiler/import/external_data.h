// Reads weights that a model keeps in a file beside it.
#pragma once

#include <filesystem>
#include <string>

#include "host/bytes.h"

namespace ingot {

// Returns `size` bytes from `offset` of the file at `location`, which must be inside `folder`. That
// rule stops a model from making the compiler copy the user's other files into the plan.
Bytes read_external_data(const std::filesystem::path& folder, const std::string& location,
                         std::uint64_t offset, std::uint64_t size);

}  // namespace ingot
