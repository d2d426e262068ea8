// The text of `ingot --version`.
#pragma once

#include <string>

namespace ingot::tools {

// Returns "ingot X.Y.Z", which scripts read, and then a line for each format, with no last newline.
std::string describe_version();

}  // namespace ingot::tools
