// Parses the structured option values of `ingot compile`, such as NAME=VALUE. Each parser throws an
// `Error` that shows the expected form if its argument is malformed.
#pragma once

#include <string_view>

#include "compiler/compile.h"

namespace ingot::tools {

// Parses --shape NAME=1x3x224x224, or NAME= for a scalar. The name may contain '='.
void add_shape(CompileOptions& options, std::string_view argument);
void add_dimension(CompileOptions& options, std::string_view argument);
// Parses --constant NAME=VALUE or NAME=FILE, and stores the value or path as text. The name or the
// path may contain '='.
void add_constant(CompileOptions& options, std::string_view argument);
// Parses --ram SIZE or --ram min. SIZE may end in K, M or G, which are powers of 1024.
std::size_t parse_size(std::string_view argument);
void set_flash(CompileOptions& options, std::string_view argument);
void set_ram(CompileOptions& options, std::string_view argument);
// Parses --pool NAME=SIZE.
void add_pool(CompileOptions& options, std::string_view argument);
// Parses --state OUTPUT=INPUT. The output's name may contain '='.
void add_state(CompileOptions& options, std::string_view argument);
// Parses --meta KEY=VALUE. The value may contain '='.
void add_metadata(CompileOptions& options, std::string_view argument);

// Parses a comma-separated list of numbers or fractions, such as "0.5,1/255,2".
std::vector<double> parse_factors(std::string_view text);

// Reads the file of each --constant whose value is a path, and replaces the path with the tensor.
void read_constant_files(CompileOptions& options);

}  // namespace ingot::tools
