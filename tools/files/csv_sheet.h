// Locates the table in a text file: finds its delimiter, header and rows, and drops titles and
// blank lines.
#pragma once

#include "tools/files/csv.h"
#include "tools/files/csv_records.h"

namespace ingot::tools {

// A table split into cells. The cells are views into the file's text, which must outlive the sheet.
struct Sheet {
  char delimiter = ',';
  std::optional<Record> header;
  // The data rows. There is at least one, and each has at least `width` cells.
  std::vector<Record> rows;
  std::size_t width = 0;
};

// Finds the table in `text`. `needed` is the number of columns that the plan's inputs take.
Sheet find_sheet(std::string_view text, std::size_t needed, const CsvOptions& options,
                 Notes& notes);

}  // namespace ingot::tools
