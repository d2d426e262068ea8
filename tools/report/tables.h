// What the report says, for the terminal and the page alike.
#pragma once

#include "host/print.h"
#include "tools/report/report.h"

namespace ingot::tools {

struct Table {
  std::string_view title;
  std::string_view alignment;  // As for `format_table`.
  Row heads;
  std::vector<Row> rows;
};

// Those that have rows.
std::vector<Table> tables_of(const Report& report);
std::string describe_peak(const Report& report);

}  // namespace ingot::tools
