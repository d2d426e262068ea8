#include "tools/files/csv_columns.h"

#include <algorithm>
#include <charconv>
#include <numeric>

#include "compiler/error.h"
#include "tools/files/csv_numbers.h"
#include "tools/text/print.h"

namespace ingot::tools {
namespace {

std::optional<std::size_t> column_named(const Sheet& sheet, std::string_view name) {
  if (!sheet.header) return std::nullopt;
  const auto found = std::ranges::find(sheet.header->cells, name);
  if (found == sheet.header->cells.end() || name.empty()) return std::nullopt;
  require(std::ranges::count(sheet.header->cells, name) == 1,
          "the header on line {} has '{}' twice", sheet.header->line, shown(name));
  return found - sheet.header->cells.begin();
}

void add_listed(const Sheet& sheet, Columns& columns, std::string_view item) {
  if (const auto named = column_named(sheet, item)) return columns.push_back(*named);
  const char* const end = item.data() + item.size();
  std::size_t first = 0;
  const char* next = std::from_chars(item.data(), item.data() + item.size(), first).ptr;
  std::size_t last = first;
  if (next != end && *next == '-') {
    last = sheet.width;
    next = std::from_chars(next + 1, end, last).ptr;
  }
  require(next == end && first >= 1 && first <= last && last <= sheet.width,
          "--columns has '{}', which is no name in its header, and no number or range from 1 to {}",
          shown(item), sheet.width);
  for (; first <= last; ++first) columns.push_back(first - 1);
}

// Columns go by position unless all have their input's very name. A near miss must not swap them.
void check_order(std::span<const CsvField> fields, const Record& header, std::size_t position) {
  for (const CsvField& field : fields) {
    const auto found = std::ranges::find(header.cells, in_lower_case(field.name), in_lower_case);
    const auto at = static_cast<std::size_t>(found - header.cells.begin());
    require(fields.size() == 1 || found == header.cells.end() ||
                (at >= position && at < position + field.columns),
            "the header on line {} has '{}' in column {}, but by position that input is in column "
            "{}; name every column as its input, or give their order with --columns",
            header.line, shown(field.name), at + 1, position + 1);
    position += field.columns;
  }
}

}  // namespace

std::size_t count_columns(std::span<const CsvField> fields) {
  std::size_t count = 0;
  for (const CsvField& field : fields) count += field.columns;
  return count;
}

Columns choose_columns(const Sheet& sheet, std::span<const CsvField> fields,
                       const CsvOptions& options, Notes& notes) {
  const std::size_t needed = count_columns(fields);
  Columns columns;
  for (const std::string& item : options.columns) add_listed(sheet, columns, item);
  if (!options.columns.empty()) {
    require(columns.size() == needed, "--columns chooses {}, and the plan needs {}", columns.size(),
            needed);
    return columns;
  }
  for (const CsvField& field : fields) {
    if (const auto named = column_named(sheet, field.name); named && field.columns == 1)
      columns.push_back(*named);
  }
  if (columns.size() == needed) return columns;

  // Columns with no name at the left are a margin, or the row numbers of pandas or R.
  std::size_t first = 0;
  const auto is_margin = [&](const Record& row) { return row.cells[first].empty(); };
  while (sheet.width - first > needed &&
         (sheet.header ? is_margin(*sheet.header) : std::ranges::all_of(sheet.rows, is_margin)))
    ++first;
  require(
      sheet.width - first == needed, "line {} has {}, and the plan needs {}{}",
      (sheet.header ? *sheet.header : sheet.rows[0]).line, count_of(sheet.width, "column"), needed,
      sheet.width < needed
          ? ""
          : fmt::format("; choose them with --columns, such as 1-{}{}", needed,
                        needed == 1 ? ", or give --decimal , if that is what the comma is" : ""));
  if (first != 0)
    notes.push_back(
        fmt::format("it has {} with no name at the left, skipped", count_of(first, "column")));
  columns.resize(needed);
  std::iota(columns.begin(), columns.end(), first);
  if (sheet.header) check_order(fields, *sheet.header, first);
  return columns;
}

}  // namespace ingot::tools
