// Detects a first line of numbers that may be a header and not data, such as pandas' default column
// names 0, 1, 2, or years, or wavelengths.
#pragma once

#include "tools/files/csv_records.h"

namespace ingot::tools {

// Throws, and asks for --header, if the first of `lines` differs from the others in a way that
// suggests a header. Set `skips_columns` if some columns will not be parsed, because a word in such
// a column of the first line would otherwise go unnoticed.
void check_is_no_header(std::span<const Record> lines, bool skips_columns);

}  // namespace ingot::tools
