// Which of a table's columns feed the plan.
#pragma once

#include "tools/files/csv_sheet.h"

namespace ingot::tools {

// Positions from zero, in the order of the fields.
using Columns = std::vector<std::size_t>;

std::size_t count_columns(std::span<const CsvField> fields);

// By name, among the columns that the options list or else among all. They go by position only if
// the user lists them or no name can tell. Throws where that could take the wrong column.
Columns choose_columns(const Sheet& sheet, std::span<const CsvField> fields,
                       const CsvOptions& options, Notes& notes);

}  // namespace ingot::tools
