// Holds the heuristics that tell a header made of numbers from a row of data.
#include "tools/files/csv_numbered_header.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <set>

#include "host/error.h"
#include "tools/files/csv_numbers.h"

namespace ingot::tools {
namespace {

// A column whose first line holds a number (`top`), with the numbers in the lines below.
struct NumberColumn {
  std::string_view cell;
  double top;
  std::vector<double> below;
  bool has_only_decimals_below = true;
};

std::vector<NumberColumn> find_number_columns(std::span<const Record> lines) {
  std::vector<NumberColumn> columns;
  for (std::size_t i = 0; i < lines[0].cells.size(); ++i) {
    const std::optional<double> top = value_of_cell(lines[0].cells[i]);
    if (!top) continue;
    NumberColumn& column = columns.emplace_back(NumberColumn{lines[0].cells[i], *top});
    for (const Record& row : lines.subspan(1)) {
      const auto value = i < row.cells.size() ? value_of_cell(row.cells[i]) : std::nullopt;
      if (!value) continue;
      column.below.push_back(*value);
      column.has_only_decimals_below &= row.cells[i].find_first_of(".,") != std::string_view::npos;
    }
  }
  return columns;
}

// Returns whether `line` reads 0, 1, 2, ..., possibly after empty cells. pandas writes such a
// header for unnamed columns, with an empty cell above its index.
bool counts_from_zero(const Record& line) {
  auto cell = std::ranges::find_if_not(line.cells, &std::string_view::empty);
  std::size_t next = 0;
  for (; cell != line.cells.end() && *cell == std::to_string(next); ++cell) ++next;
  return next >= (line.cells[0].empty() ? 1U : 2U) &&
         std::all_of(cell, line.cells.end(), [](std::string_view rest) { return rest.empty(); });
}

bool is_year(double number) {
  return number >= 1800 && number <= 2200 && number == std::rint(number);
}

bool is_year_above_others(const NumberColumn& column) {
  return is_year(column.top) && !std::ranges::all_of(column.below, is_year);
}

bool is_whole_above_decimals(const NumberColumn& column) {
  return is_digits(column.cell) && column.below.size() >= 2 && column.has_only_decimals_below;
}

bool is_far_from_others(const NumberColumn& column) {
  if (column.below.size() < 2) return false;
  const auto [least, most] = std::ranges::minmax(column.below);
  const double margin = 10 * std::max({most - least, std::abs(least), std::abs(most)});
  return margin != 0 && (column.top < least - margin || column.top > most + margin);
}

// Returns a phrase that says why the first line looks like a header, or null if it looks like data.
const char* describe_likeness(std::span<const Record> lines, bool skips_columns) {
  if (counts_from_zero(lines[0])) return "counts 0, 1, ...";
  for (std::size_t i = 0; skips_columns && lines.size() > 1 && i < lines[0].cells.size(); ++i) {
    const auto has_number = [&](const Record& row) {
      return i < row.cells.size() && is_number(row.cells[i]);
    };
    if (is_word(lines[0].cells[i]) && std::ranges::all_of(lines.subspan(1), has_number))
      return "has a word above a column of numbers";
  }
  const std::vector<NumberColumn> columns = find_number_columns(lines);
  std::vector<double> tops(columns.size());
  std::ranges::transform(columns, tops.begin(), &NumberColumn::top);
  if (tops.empty() || !std::ranges::all_of(tops, [](double top) { return std::isfinite(top); }) ||
      std::set(tops.begin(), tops.end()).size() != tops.size())
    return nullptr;
  const auto all = [&](auto test) { return std::ranges::all_of(columns, test); };
  const bool are_several = columns.size() > 1;
  if (std::ranges::all_of(tops, is_year) &&
      (are_several ? std::ranges::any_of(columns, is_year_above_others)
                   : all(is_far_from_others) || all(is_whole_above_decimals)))
    return "has only years";
  if (all(is_whole_above_decimals) && (are_several || tops[0] == 0))
    return "has whole numbers, and all other lines have decimals";
  const bool are_ordered =
      std::ranges::is_sorted(tops) || std::ranges::is_sorted(tops, std::greater());
  if (are_several && are_ordered && all(is_far_from_others))
    return "has numbers in order, far from all below";
  return nullptr;
}

}  // namespace

void check_is_no_header(std::span<const Record> lines, bool skips_columns) {
  constexpr std::size_t kMostLines = 200;
  if (lines.empty()) return;
  if (const char* likeness =
          describe_likeness(lines.first(std::min(lines.size(), kMostLines)), skips_columns))
    fail("line {} {}, so it may be a header or a row; give --header yes or --header no",
         lines[0].line, likeness);
}

}  // namespace ingot::tools
