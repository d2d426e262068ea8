// A set of text files.
#pragma once

#include <map>
#include <string>

namespace ingot::tools {

// The contents of each file, keyed by its path.
using Texts = std::map<std::string, std::string>;

}  // namespace ingot::tools
