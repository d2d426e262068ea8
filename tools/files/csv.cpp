// Converts the chosen cells of a CSV file into tensors, and reports missing and rounded values.
#include "tools/files/csv.h"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "host/error.h"
#include "host/print.h"
#include "tools/files/csv_columns.h"
#include "tools/files/csv_numbers.h"

namespace ingot::tools {
namespace {

struct Losses {
  std::size_t missing = 0;
  std::size_t rounded = 0;
  std::string first_rounded;  // The first rounded cell, its line and its new value, for a note.
};

// Detects whether the table's decimal mark is '.' or ','. The first cell that parses with only one
// of the two marks decides. If no cell decides, the mark is '.', but the function throws if a cell
// is ambiguous: `1,234` always is, and `1.234` is in a file delimited by semicolons.
char find_decimal_mark(const Sheet& sheet, const Columns& columns) {
  std::optional<std::pair<std::size_t, std::string_view>> doubtful;
  for (const Record& row : sheet.rows) {
    for (const std::size_t column : columns) {
      const std::string_view cell = row.cells[column];
      if (cell.find_first_of(".,") == std::string_view::npos) continue;
      const bool with_point = plain_number(cell, '.').has_value();
      if (with_point != plain_number(cell, ',').has_value()) return with_point ? '.' : ',';
      if (with_point && !doubtful &&
          (sheet.delimiter == ';' || cell.find(',') != std::string_view::npos))
        doubtful = {row.line, cell};
    }
  }
  if (doubtful) {
    fail(
        "line {} has '{}', in which the mark may be decimal or stand for thousands; give "
        "--decimal . or --decimal ,",
        doubtful->first, shown(doubtful->second));
  }
  return '.';
}

void append_cell(Bytes& bytes, const CsvField& field, std::string_view cell, std::size_t line,
                 char decimal_mark, Losses& losses) {
  const auto put = [&](const Bytes& element) {
    bytes.insert(bytes.end(), element.begin(), element.end());
  };
  if (is_missing(cell)) {
    require(field.may_be_missing, "the value is missing, which the input '{}' cannot take",
            shown(field.name));
    ++losses.missing;
    return put(to_bytes(std::array{std::numeric_limits<float>::quiet_NaN()}));
  }
  const std::optional<std::string> text = plain_number(cell, decimal_mark);
  if (!text) {
    fail("'{}' is not a number{}", shown(cell),
         is_number(cell) ? fmt::format(" with the decimal mark '{}' that others have", decimal_mark)
                         : "; if the column or the line is not data, see --columns, --header and "
                           "--skip-lines");
  }
  const char* const end = text->data() + text->size();
  std::int64_t integer = 0;
  if (const auto parsed = std::from_chars(text->data(), end, integer);
      field.type == Type::kInt64 && parsed.ec == std::errc() && parsed.ptr == end)
    return put(to_bytes(std::array{integer}));
  double number = 0;
  const bool is_in_range =
      std::from_chars(text->data(), end, number).ec == std::errc() &&
      (field.type == Type::kFloat32 ? std::isinf(number) || !std::isinf(static_cast<float>(number))
                                    : std::abs(number) < 0x1p53);
  require(is_in_range, "'{}' is beyond the range of {}", shown(cell), to_string(field.type));
  const auto narrow = static_cast<float>(field.type == Type::kFloat32 ? number : 0);
  const bool is_whole = std::abs(number) < 0x1p53 && text->find_first_of(".e") == std::string::npos;
  if (field.type == Type::kFloat32 && narrow != number && (is_whole || narrow == 0) &&
      losses.rounded++ == 0)
    losses.first_rounded = fmt::format("'{}' on line {} becomes {:.0f}", shown(cell), line, narrow);
  put(Tensor::from_numbers(field.type, {}, {{number}}).bytes);
}

// Throws if the last row looks like a row of totals. A label such as "Total" is not in a feature
// column, so the row would otherwise parse and get a prediction like any other.
void check_last_is_no_total(const Sheet& sheet, const Columns& columns) {
  static constexpr std::array<std::string_view, 6> kLabels{"total", "totals", "grand total",
                                                           "sum",   "mean",   "average"};
  const Record& last = sheet.rows.back();
  for (std::size_t column = 0; sheet.rows.size() > 2 && column < sheet.width; ++column) {
    const std::string label = in_lower_case(last.cells[column]);
    const auto has_label = [&](const Record& row) {
      return row.cells[column] == last.cells[column];
    };
    require(std::ranges::count(kLabels, label) == 0 || std::ranges::count(columns, column) != 0 ||
                std::ranges::count_if(sheet.rows, has_label) > 1,
            "line {} has '{}', and may sum up the rows above; delete it, or if it is a row, change "
            "that cell",
            last.line, shown(last.cells[column]));
  }
}

}  // namespace

CsvTable parse_csv(std::span<const std::byte> file, std::span<const CsvField> fields,
                   const CsvOptions& options, Notes& notes) {
  const std::string text = decode_text(file);
  const Sheet sheet = find_sheet(text, count_columns(fields), options, notes);
  const Columns columns = choose_columns(sheet, fields, options, notes);
  check_last_is_no_total(sheet, columns);
  const char decimal_mark =
      options.decimal_mark ? *options.decimal_mark : find_decimal_mark(sheet, columns);
  Losses losses;
  CsvTable table;
  for (const CsvField& field : fields)
    table.fields.push_back(
        {field.type, {std::ssize(sheet.rows), static_cast<std::int64_t>(field.columns)}});
  for (const Record& row : sheet.rows) {
    table.lines.push_back(row.line);
    auto column = columns.begin();
    for (std::size_t i = 0; i < fields.size(); ++i) {
      for (std::size_t left = fields[i].columns; left > 0; --left, ++column) {
        try {
          append_cell(table.fields[i].bytes, fields[i], row.cells[*column], row.line, decimal_mark,
                      losses);
        } catch (const Error& error) {
          fail("line {}, column {}: {}", row.line, *column + 1, error.what());
        }
      }
    }
  }
  if (losses.missing != 0)
    notes.push_back(
        fmt::format("it has {}, taken as NaN", count_of(losses.missing, "missing value")));
  if (losses.rounded != 0) {
    notes.push_back(fmt::format("the model takes float32, which rounds {} here: {}",
                                count_of(losses.rounded, "number"), losses.first_rounded));
  }
  return table;
}

}  // namespace ingot::tools
