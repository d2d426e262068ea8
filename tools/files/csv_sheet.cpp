// Holds the heuristics that detect a table's delimiter, title, header and empty rows.
#include "tools/files/csv_sheet.h"

#include <algorithm>

#include "host/error.h"
#include "host/print.h"
#include "tools/files/csv_numbered_header.h"
#include "tools/files/csv_numbers.h"

namespace ingot::tools {
namespace {

bool is_empty(const Record& record) {
  return std::ranges::all_of(record.cells, &std::string_view::empty);
}
// Returns whether `record` could be a header: it has at least one name and no number. A cell that
// starts like a number, or a spreadsheet error such as #DIV/0!, is a bad value and not a name.
bool is_heading(const Record& record) {
  const auto is_name = [](std::string_view cell) {
    return is_word(cell) && cell.find_first_of("+-.0123456789") != 0 &&
           !(cell.starts_with('#') && (cell.ends_with('!') || cell.ends_with('?')));
  };
  return std::ranges::any_of(record.cells, is_name) &&
         std::ranges::none_of(record.cells, is_number);
}
bool is_blank(const Record& record) { return record.cells.size() == 1 && record.cells[0].empty(); }

// Returns the number of cells in `record`, not counting empty cells at its end.
std::size_t filled_width(const Record& record) {
  return static_cast<std::size_t>(
      record.cells.rend() - std::find_if_not(record.cells.rbegin(), record.cells.rend(),
                                             [](std::string_view cell) { return cell.empty(); }));
}

// Returns the user's delimiter, or detects one: the first candidate that splits most of the lines
// that hold numbers. The comma is tried late, since it may be a decimal mark.
char find_delimiter(std::string_view text, const CsvOptions& options, std::size_t needed) {
  if (options.delimiter) return *options.delimiter;
  for (const char mark : {'\t', ';', '|', ',', ' '}) {
    if (mark == ',' && options.decimal_mark == ',' && needed == 1) break;
    std::ptrdiff_t votes = 0;
    for (const Record& record : split_records(text, mark, options.skipped_lines + 200)) {
      if (record.line <= options.skipped_lines) continue;
      if (record.cells.size() > 1 && std::ranges::any_of(record.cells, is_number)) {
        ++votes;
      } else if (record.cells[0].find_first_of("+-.0123456789") == 0) {
        --votes;
      }
    }
    if (votes > 0) return mark;
  }
  return options.decimal_mark == ',' ? ';' : ',';
}

void check_is_no_gap(const Record& row, std::size_t width) {
  require(!is_empty(row) || (is_blank(row) && width > 1),
          "line {} is empty, and may be a gap or a row of missing values; delete it, or write NA",
          row.line);
}

// Finds the header, and removes it and any title above it from `sheet.rows`. The header is sought
// among the lines of words above the first line that is mostly numbers. It is the first of them
// that is as wide as that line of numbers or, if none is, the last of them.
void take_heading(Sheet& sheet, std::size_t needed, const CsvOptions& options, Notes& notes) {
  const auto is_data = [&](const Record& record) {
    const auto numbers = std::ranges::count_if(record.cells, is_number);
    const auto words = std::ranges::count_if(record.cells, is_word);
    return numbers != 0 &&
           (static_cast<std::size_t>(numbers) >= needed || numbers > words || words == 0);
  };
  const auto top = std::ranges::find_if_not(sheet.rows, is_empty);
  const auto data = std::ranges::find_if(sheet.rows, is_data);
  const std::size_t width = data != sheet.rows.end() ? filled_width(*data) : needed;
  auto header = sheet.rows.end();
  if (options.has_header == true) {
    header = std::find_if(top, data, [&](const Record& row) { return filled_width(row) >= width; });
  } else if (!options.has_header) {
    for (auto row = top; row < data; ++row) {
      if (!is_heading(*row)) continue;
      header = row;
      if (width > 1 && filled_width(*row) >= width) break;
    }
  }
  const auto first = header != sheet.rows.end() ? header + 1 : top;
  // A line of words that is narrower than the data is a title, so the line after it may still be a
  // header made of numbers.
  if (!options.has_header && (header == sheet.rows.end() || filled_width(*header) < width))
    check_is_no_header({std::find_if_not(first, sheet.rows.end(), is_empty), sheet.rows.end()},
                       !options.columns.empty());
  if (header != sheet.rows.end()) sheet.header = *header;
  if (header != sheet.rows.end() && header != top)
    notes.push_back(fmt::format("all above line {} is taken for a title", header->line));
  sheet.rows.erase(sheet.rows.begin(), first);
  // In a table of one column, an empty line below the header may be a missing first value.
  if (sheet.header && width == 1 && !sheet.rows.empty()) check_is_no_gap(sheet.rows[0], width);
}

void drop_empty_rows(Sheet& sheet, std::size_t needed, const CsvOptions& options, Notes& notes) {
  const auto before = std::ranges::find_if_not(sheet.rows, is_empty);
  require(before != sheet.rows.end(), "it has no rows of numbers");
  std::size_t dropped = 0;
  const auto count = [&](const Record& record) { dropped += !is_blank(record); };
  std::for_each(sheet.rows.begin(), before, count);
  sheet.rows.erase(sheet.rows.begin(), before);
  for (; is_empty(sheet.rows.back()); sheet.rows.pop_back()) count(sheet.rows.back());
  if (dropped != 0)
    notes.push_back(fmt::format("it has {} of empty cells alone around its rows, skipped",
                                count_of(dropped, "line")));

  for (const Record& row : sheet.rows) sheet.width = std::max(sheet.width, filled_width(row));
  // A line of one cell above rows of several cells is a title, not a header.
  if (sheet.header && filled_width(*sheet.header) == 1 && sheet.width > 1) sheet.header.reset();
  sheet.width = sheet.header ? filled_width(*sheet.header)
                             : std::max(filled_width(sheet.rows[0]),
                                        std::min(needed, sheet.rows[0].cells.size()));
  if (!sheet.header && !options.columns.empty()) sheet.width = sheet.rows[0].cells.size();
  for (const Record& row : sheet.rows) {
    check_is_no_gap(row, sheet.width);
    require(is_blank(row) || (row.cells.size() >= sheet.width && filled_width(row) <= sheet.width),
            "line {} has {}, and {} has {}", row.line,
            count_of(std::max(filled_width(row), std::min(row.cells.size(), sheet.width)), "cell"),
            sheet.header ? fmt::format("the header on line {}", sheet.header->line)
                         : fmt::format("line {}", sheet.rows[0].line),
            sheet.width);
  }
  std::erase_if(sheet.rows, is_blank);
}

}  // namespace

Sheet find_sheet(std::string_view text, std::size_t needed, const CsvOptions& options,
                 Notes& notes) {
  Sheet sheet{.delimiter = find_delimiter(text, options, needed)};
  sheet.rows = split_records(text, sheet.delimiter);
  std::erase_if(sheet.rows,
                [&](const Record& record) { return record.line <= options.skipped_lines; });
  take_heading(sheet, needed, options, notes);
  drop_empty_rows(sheet, needed, options, notes);
  return sheet;
}

}  // namespace ingot::tools
