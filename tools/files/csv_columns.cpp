// Matches a table's columns with the plan's inputs by name or by position, and refuses doubtful
// matches.
#include "tools/files/csv_columns.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <numeric>
#include <set>

#include "host/error.h"
#include "host/print.h"
#include "tools/files/csv_names.h"
#include "tools/files/csv_numbers.h"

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

// Returns, for each field, the columns in `among` whose header cell matches the field's name. A
// field of several columns also matches its name followed by a number, such as `x_3` for `x`.
std::vector<Columns> find_named(const Record& header, const Columns& among,
                                std::span<const CsvField> fields, NameMatch likeness) {
  std::vector<Columns> named(fields.size());
  for (const std::size_t column : among) {
    const std::string_view cell = header.cells[column];
    const std::optional<NumberedName> numbered = split_number(cell);
    for (std::size_t i = 0; i < fields.size(); ++i) {
      if (names_field(cell, fields[i], likeness) ||
          (fields[i].columns > 1 && numbered && names_field(numbered->stem, fields[i], likeness)))
        named[i].push_back(column);
    }
  }
  return named;
}

// Assigns columns to fields by their header names. Returns nothing unless every field gets exactly
// as many columns as it needs and no column is used twice. Stricter name matching is tried first,
// so that inputs `a` and `A` can still be told apart.
std::optional<Columns> match_names(const Sheet& sheet, const Columns& among,
                                   std::span<const CsvField> fields) {
  // If the only input has several columns, its name cannot identify them.
  if (!sheet.header || (fields.size() == 1 && fields[0].columns != 1)) return std::nullopt;
  for (const NameMatch likeness : {NameMatch::kExact, NameMatch::kRenamed, NameMatch::kLoose}) {
    const std::vector<Columns> named = find_named(*sheet.header, among, fields, likeness);
    if (!std::ranges::equal(named, fields, {}, &Columns::size, &CsvField::columns)) continue;
    Columns columns;
    for (const Columns& own : named) columns.insert(columns.end(), own.begin(), own.end());
    if (std::set(columns.begin(), columns.end()).size() == columns.size()) return columns;
  }
  return std::nullopt;
}

// Throws unless each single-column input matches exactly one header name, which no other such input
// matches. This is required of plans with several inputs.
void check_all_are_named(const Record& header, const Columns& among,
                         std::span<const CsvField> fields) {
  const std::vector<Columns> named = find_named(header, among, fields, NameMatch::kLoose);
  const std::string remedy = fmt::format(
      "name the columns as the inputs, or list them in the inputs' order with --columns, such as "
      "1-{}",
      count_columns(fields));
  std::set<std::size_t> taken;
  for (std::size_t i = 0; i < fields.size(); ++i) {
    if (fields[i].columns != 1) continue;
    const std::string name = shown(fields[i].name);
    require(!named[i].empty(), "the header on line {} has no column for the input '{}'; {}",
            header.line, name, remedy);
    const std::string first = shown(header.cells[named[i][0]]);
    require(named[i].size() == 1,
            "the header on line {} has '{}' and '{}', and either may be the input '{}'; {}",
            header.line, first, shown(header.cells[named[i].back()]), name, remedy);
    require(taken.insert(named[i][0]).second,
            "the header on line {} has '{}', which may be the input '{}' or another; {}",
            header.line, first, name, remedy);
  }
}

// Throws if taking `columns` by position would feed a column that is named after one input to a
// different input, or to the wrong element of its own input.
void check_names_agree(const Record& header, const Columns& columns,
                       std::span<const CsvField> fields) {
  const std::vector<Columns> named = find_named(header, columns, fields, NameMatch::kLoose);
  std::size_t position = 0;
  for (std::size_t i = 0; i < fields.size(); position += fields[i++].columns) {
    const auto own = std::span(columns).subspan(position, fields[i].columns);
    // If the number of columns with this input's name is not the number that it needs, it is enough
    // that there are none, or that one of them is among the input's own columns.
    if (named[i].size() == own.size()
            ? std::ranges::equal(named[i], own)
            : named[i].empty() || std::ranges::find_first_of(named[i], own) != named[i].end())
      continue;
    fail(
        "the header on line {} has '{}' in column {}, but by position the input '{}' starts in "
        "column {}; name the columns as the inputs, or list them in the inputs' order with "
        "--columns",
        header.line, shown(header.cells[named[i][0]]), named[i][0] + 1, shown(fields[i].name),
        own[0] + 1);
  }
}

// Throws if the numbered column names of an input are not in ascending order. Names such as x1,
// x10, x2 suggest that some program has sorted or shuffled the columns.
void check_numbers_ascend(const Record& header, const Columns& columns,
                          std::span<const CsvField> fields) {
  std::size_t position = 0;
  for (const CsvField& field : fields) {
    std::vector<NumberedName> names;
    for (std::size_t i = 0; i < field.columns; ++i) {
      const auto name = split_number(header.cells[columns[position + i]]);
      if (name && (names.empty() || name->stem == names[0].stem)) names.push_back(*name);
    }
    const auto late = std::ranges::is_sorted_until(names, {}, &NumberedName::number);
    if (names.size() == field.columns && late != names.end()) {
      const std::size_t at = position + static_cast<std::size_t>(late - names.begin());
      fail(
          "the header on line {} has '{}' before '{}', so the columns may be out of order; list "
          "them in the model's order with --columns, which takes ranges such as 1-{} too",
          header.line, shown(header.cells[columns[at - 1]]), shown(header.cells[columns[at]]),
          columns.size());
    }
    position += field.columns;
  }
}

// Returns whether `column` holds consecutive row numbers from 0 or 1. A short column may do so by
// chance, especially from 1, so a minimum number of rows is required.
bool numbers_the_rows(const Sheet& sheet, std::size_t column) {
  constexpr std::size_t kFewestFromZero = 3;
  constexpr std::size_t kFewestFromOne = 6;
  const bool is_from_zero = sheet.rows[0].cells[column] == "0";
  // R's read.csv gives the name X to a column of row names, and write.csv then keeps that name.
  const bool has_name_from_r = sheet.header && sheet.header->cells[column] == "X";
  std::size_t next = is_from_zero ? 0 : 1;
  return sheet.rows.size() >=
             (is_from_zero || has_name_from_r ? kFewestFromZero : kFewestFromOne) &&
         std::ranges::all_of(sheet.rows, [&](const Record& row) {
           return row.cells[column] == std::to_string(next++);
         });
}

// Throws if the first chosen column may be a row index, judging by its name (such as `id`) or by
// its consecutive values. That evidence is too weak to skip the column, so the user must decide.
void check_is_no_index(const Sheet& sheet, const Columns& columns) {
  const std::size_t first = columns[0];
  const bool has_name = sheet.header && is_identifier_name(sheet.header->cells[first]);
  require(!has_name && (columns.size() == 1 || !numbers_the_rows(sheet, first)),
          "column {} {}, so it may be an index, and without it the table has {} of the {} that the "
          "plan needs; if it is a feature, give --columns {}-{}",
          first + 1,
          has_name ? fmt::format("is named '{}'", shown(sheet.header->cells[first]))
                   : "counts the rows",
          columns.size() - 1, count_of(columns.size(), "column"), first + 1, columns.back() + 1);
}

// Takes `candidates` from left to right, skipping index columns and empty columns at the left edge.
// Throws unless exactly as many columns remain as the fields need.
Columns take_by_position(const Sheet& sheet, const Columns& candidates,
                         std::span<const CsvField> fields, Notes& notes) {
  const std::size_t needed = count_columns(fields);
  Columns columns;
  std::vector<std::string> skipped;
  for (const std::size_t column : candidates) {
    const std::string_view name = sheet.header ? sheet.header->cells[column] : "";
    const auto is_empty = [&](const Record& row) { return row.cells[column].empty(); };
    const auto is_its_name = [&](const CsvField& field) {
      return field.columns == 1 && names_field(name, field, NameMatch::kLoose);
    };
    if (sheet.header ? is_index_name(name) && std::ranges::none_of(fields, is_its_name)
                     : columns.empty() && sheet.width - column > needed &&
                           std::ranges::all_of(sheet.rows, is_empty)) {
      skipped.push_back(fmt::format("column {} ({})", column + 1,
                                    name.empty() ? "no name" : "'" + shown(name) + "'"));
    } else {
      columns.push_back(column);
    }
  }
  const std::size_t line = (sheet.header ? *sheet.header : sheet.rows[0]).line;
  require(columns.size() >= needed || skipped.empty(),
          "line {} has {} besides {}, which is taken for an index, and the plan needs {}; add what "
          "is missing, or if that is a feature, list the features with --columns",
          line, count_of(columns.size(), "column"), fmt::join(skipped, " and "), needed);
  const std::string width = count_of(candidates.size(), "column") +
                            (candidates.size() < sheet.width ? " besides the labels" : "");
  require(columns.size() >= needed, "line {} has {}, and the plan needs {}", line, width, needed);
  if (sheet.header && fields.size() > 1) check_all_are_named(*sheet.header, columns, fields);
  require(columns.size() == needed,
          "line {} has {}, and the plan needs {}; choose them with --columns, such as {}-{}{}",
          line, width, needed, columns[0] + 1, columns[0] + needed,
          needed == 1 ? ", or give --decimal , if that is what the comma is" : "");
  if (!sheet.header || fields.size() == 1 || fields[0].columns != 1)
    check_is_no_index(sheet, columns);
  if (sheet.header && needed > 1)
    notes.push_back(fmt::format(
        "the model has no names for its columns, so they are taken in this order: '{}' to '{}'",
        shown(sheet.header->cells[columns[0]]), shown(sheet.header->cells[columns.back()])));
  if (!skipped.empty())
    notes.push_back(
        fmt::format("{} is taken for an index, and skipped", fmt::join(skipped, " and ")));
  return columns;
}

// Takes the columns that --columns lists. A list in the file's own order only selects columns, so
// the header's names may still reorder them. A list in any other order is used as given.
Columns take_listed(const Sheet& sheet, std::span<const CsvField> fields,
                    const CsvOptions& options) {
  Columns columns;
  for (const std::string& item : options.columns) add_listed(sheet, columns, item);
  require(columns.size() == count_columns(fields), "--columns chooses {}, and the plan needs {}",
          columns.size(), count_columns(fields));
  if (!sheet.header || !std::ranges::is_sorted(columns)) return columns;
  if (std::optional<Columns> named = match_names(sheet, columns, fields)) return *std::move(named);
  check_names_agree(*sheet.header, columns, fields);
  return columns;
}

}  // namespace

std::size_t count_columns(std::span<const CsvField> fields) {
  std::size_t count = 0;
  for (const CsvField& field : fields) count += field.columns;
  return count;
}

Columns choose_columns(const Sheet& sheet, std::span<const CsvField> fields,
                       const CsvOptions& options, Notes& notes) {
  require(count_columns(fields) != 0, "the plan's inputs have no elements");
  if (!options.columns.empty()) return take_listed(sheet, fields, options);
  Columns all(sheet.width);
  std::iota(all.begin(), all.end(), 0);
  std::erase(all, options.label_column);
  const std::optional<Columns> named = match_names(sheet, all, fields);
  Columns columns = named ? *named : take_by_position(sheet, all, fields, notes);
  // skl2onnx names a model's only input X, and R gives the same name to a column of row numbers.
  require(!named || columns.size() > 1 || sheet.width == 1 || !numbers_the_rows(sheet, columns[0]),
          "column {} has the input's name but counts the rows, so it may be an index; choose the "
          "feature with --columns",
          columns[0] + 1);
  if (sheet.header && !named) check_names_agree(*sheet.header, columns, fields);
  if (sheet.header) check_numbers_ascend(*sheet.header, columns, fields);
  return columns;
}

}  // namespace ingot::tools
