// The NAME=VALUE arguments of `ingot compile`. Each adds one to the options, or throws an `Error`
// that says what form it should have.
#pragma once

#include <string_view>

#include "compiler/compile.h"

namespace ingot::tools {

// NAME=1x3x224x224, or NAME= for a scalar. The name may hold '='.
void add_shape(CompileOptions& options, std::string_view argument);
// NAME=VALUE or NAME=FILE, as text. The name or the file's path may hold '='.
void add_constant(CompileOptions& options, std::string_view argument);
// SIZE|min, where SIZE may end in K, M or G for powers of 1024.
void set_ram(CompileOptions& options, std::string_view argument);
// OUTPUT=INPUT. The output's name may hold '='.
void add_state(CompileOptions& options, std::string_view argument);
// KEY=VALUE. The value may hold '='.
void add_metadata(CompileOptions& options, std::string_view argument);

// Numbers or fractions between commas.
std::vector<double> parse_factors(std::string_view text);

// Replaces each constant that names a file with that file's tensor.
void read_constant_files(CompileOptions& options);

}  // namespace ingot::tools
