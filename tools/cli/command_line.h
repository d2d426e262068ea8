// The arguments of the `ingot` command, which docs/command.md describes.
#pragma once

namespace ingot::tools {

// Returns the exit status: 0, or 2 for a wrong call. A command that fails throws.
int parse_and_execute(int argc, char** argv);

}  // namespace ingot::tools
