// Tells when a first line of numbers may be a header: pandas' 0, 1, 2, or years, or wavelengths.
#pragma once

#include "tools/files/csv_records.h"

namespace ingot::tools {

// Throws, and asks for --header, if the first of these lines is unlike the others in a way that a
// header is. `skips_columns` says that a word in that line might otherwise go unnoticed.
void check_is_no_header(std::span<const Record> lines, bool skips_columns);

}  // namespace ingot::tools
