// The manual page ingot(1).
#pragma once

#include <string>

#include "tools/cli/syntax.h"

namespace ingot::tools {

// Returns the page in roff with the man macros. It has no date, so that packages are reproducible.
std::string manual_page(const ProgramSyntax& program);

}  // namespace ingot::tools
