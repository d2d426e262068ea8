// Reads labels from arrays and tables, and matches them with classes.
#include "tools/cli/labels.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <set>

#include "host/error.h"
#include "host/os/file.h"
#include "host/print.h"
#include "tools/cli/run_rows.h"
#include "tools/files/csv_numbers.h"
#include "tools/files/csv_sheet.h"
#include "tools/files/npz.h"
#include "tools/files/tensor_file.h"

namespace ingot::tools {
namespace {

namespace fs = std::filesystem;

std::optional<double> as_number(std::string_view text) {
  double number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  return error == std::errc() && end == text.end() ? std::optional(number) : std::nullopt;
}

Labels labels_in_column(const fs::path& file, const std::string& name, CsvOptions& options) {
  const std::string text = decode_text(read_file(file));
  CsvOptions with_header = options;
  with_header.has_header = true;
  Notes notes;
  const Sheet sheet = find_sheet(text, 2, with_header, notes);
  const std::vector<std::string_view> names = sheet.header.value_or(Record()).cells;
  auto found = std::ranges::find(names, name);
  if (found == names.end()) found = std::ranges::find(names, in_lower_case(name), in_lower_case);
  const auto column = static_cast<std::size_t>(found - names.begin());
  require(column < std::min(names.size(), sheet.width),
          "{} has no column '{}'; its header has '{}'", file.string(), name,
          shown(fmt::to_string(fmt::join(names, "', '"))));
  options.has_header = true;
  options.label_column = column;
  Labels labels;
  for (const Record& row : sheet.rows) labels.emplace_back(row.cells[column]);
  return labels;
}

Labels labels_in_lines(const fs::path& file) {
  Labels labels;
  const std::string text = decode_text(read_file(file));
  for (const Record& record : split_records(text, ',')) {
    if (std::ranges::all_of(record.cells, &std::string_view::empty)) continue;
    require(std::ranges::all_of(std::span(record.cells).subspan(1), &std::string_view::empty),
            "line {} of {} has several cells, and must have one label", record.line, file.string());
    labels.emplace_back(record.cells[0]);
  }
  require(!labels.empty(), "{} has no labels", file.string());
  return labels;
}

}  // namespace

Labels labels_in(const Stack& stack) {
  const std::vector<double> numbers = stack.whole().numbers();
  require(!numbers.empty() && !stack.shape.empty(), "{} has no labels", stack.name);
  const std::int64_t width = std::ssize(numbers) / stack.shape[0];
  Labels labels;
  for (auto row = numbers.begin(); row != numbers.end(); row += width) {
    require(width == 1 || (std::count(row, row + width, 1) == 1 &&
                           std::count(row, row + width, 0) == width - 1),
            "{} is {}; give a class's number for each example, or one-hot rows", stack.name,
            to_string(stack.shape));
    labels.push_back(fmt::format(
        "{}", width == 1 ? *row : static_cast<double>(std::find(row, row + width, 1) - row)));
  }
  return labels;
}

Labels read_labels(ExampleSource& source, const fs::path& file, const std::string& column) {
  if (column.empty())
    return file.empty()     ? Labels()
           : is_table(file) ? labels_in_lines(file)
                            : labels_in(open_npy(file));
  const fs::path& whole = source.paths.at(0);
  if (is_table(whole)) return labels_in_column(whole, column, source.table);
  require(extension_of(whole) == ".npz", "--label-column needs a table or a .npz file");
  const std::vector<std::string> names = list_npz(whole);
  require(std::ranges::count(names, column) != 0, "{} has no array '{}'; it has '{}'",
          whole.string(), column, fmt::join(names, "', '"));
  return labels_in(open_npz(whole, column));
}

std::vector<std::size_t> number_labels(const Labels& labels, bool are_folders, std::size_t count,
                                       std::vector<std::string>& classes,
                                       const ExampleSource& source) {
  const auto is_named = [&](const std::string& label) {
    return std::ranges::count(classes, label) != 0;
  };
  const std::set<std::string> sorted(labels.begin(), labels.end());
  // Libraries take the name of a folder as text, so that "10" comes before "2".
  const bool are_text = are_folders && classes.empty() && sorted.size() == count;
  const bool are_numbers = !are_text && !std::ranges::all_of(labels, is_named) &&
                           std::ranges::all_of(labels, [](const std::string& label) {
                             return as_number(label).has_value();
                           });
  if (!are_numbers && classes.empty()) {
    require(sorted.size() == count,
            "the labels have {}, and the plan has {} and does not name them; compile it with "
            "--meta classes=a,b,c",
            count_of(sorted.size(), "name"),
            count == SIZE_MAX ? "classes" : fmt::format("{} classes", count));
    classes.assign(sorted.begin(), sorted.end());
    source.tell(
        "the plan does not name its classes, so they are taken to be in alphabetical order; --meta "
        "classes=a,b,c names them");
  }
  std::vector<std::size_t> numbers;
  for (const std::string& label : labels) {
    const double number =
        are_numbers ? as_number(label).value_or(-1)
                    : static_cast<double>(std::ranges::find(classes, label) - classes.begin());
    require(are_numbers || is_named(label),
            "the label '{}' of example {} is none of the plan's classes, '{}'", shown(label),
            numbers.size(), shown(fmt::to_string(fmt::join(classes, "', '"))));
    require(number >= 0 && number < std::min(static_cast<double>(count), 0x1p53) &&
                number == std::floor(number),
            "the label {} of example {} is not the number of a class, which counts from 0{}",
            shown(label), numbers.size(),
            count == SIZE_MAX ? "" : fmt::format(" to {}", count - 1));
    numbers.push_back(static_cast<std::size_t>(number));
  }
  return numbers;
}

}  // namespace ingot::tools
