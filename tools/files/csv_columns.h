// Decides which columns of a table feed which inputs of the plan.
#pragma once

#include "tools/files/csv_sheet.h"

namespace ingot::tools {

// Zero-based column indices, ordered by the input (`CsvField`) that each column feeds.
using Columns = std::vector<std::size_t>;

std::size_t count_columns(std::span<const CsvField> fields);

// Returns the columns that feed `fields`. Header names are matched with input names, among the
// columns in `options.columns` or, if that is empty, among all columns. Columns are taken by
// position only if the user lists them or the names cannot decide. Throws if the choice could be
// wrong.
Columns choose_columns(const Sheet& sheet, std::span<const CsvField> fields,
                       const CsvOptions& options, Notes& notes);

}  // namespace ingot::tools
