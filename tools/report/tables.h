// Lays out a `Report` as tables, which the terminal output and the HTML page share.
#pragma once

#include "host/print.h"
#include "tools/report/report.h"

namespace ingot::tools {

struct Table {
  std::string_view title;
  std::string_view alignment;  // A '<' (left) or '>' (right) for each column.
  Row heads;
  std::vector<Row> rows;
};

// Returns the report's tables, leaving out those that would have no rows.
std::vector<Table> tables_of(const Report& report);
std::string describe_peak(const Report& report);

}  // namespace ingot::tools
