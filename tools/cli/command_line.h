// Parses the arguments of the `ingot` command, which docs/command.md describes.
#pragma once

namespace ingot::tools {

// Parses the arguments and executes the subcommand. Returns the exit status: 0 for success, or 2
// for a usage error. A subcommand that fails throws instead.
int parse_and_execute(int argc, char** argv);

}  // namespace ingot::tools
