// Finds the table in a file: its delimiter, its header and its rows, less titles and blank lines.
#pragma once

#include "tools/files/csv.h"
#include "tools/files/csv_records.h"

namespace ingot::tools {

// Its cells view the text.
struct Sheet {
  char delimiter = ',';
  std::optional<Record> header;
  // At least one, and each has at least `width` cells.
  std::vector<Record> rows;
  std::size_t width = 0;
};

// `needed` is the number of columns that the plan takes.
Sheet find_sheet(std::string_view text, std::size_t needed, const CsvOptions& options,
                 Notes& notes);

}  // namespace ingot::tools
