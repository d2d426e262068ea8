// Reads a CSV file whose rows hold a plan's input features. docs/tables.md says which forms are
// accepted, and which are refused as ambiguous.
#pragma once

#include <optional>

#include "tools/files/convert.h"

namespace ingot::tools {

// The user's settings for whatever the reader cannot detect reliably from the file itself.
struct CsvOptions {
  std::optional<char> delimiter;
  std::optional<char> decimal_mark;
  std::optional<bool> has_header;
  std::size_t skipped_lines = 0;
  // The feature columns (--columns): header names, numbers counted from one, or ranges such as
  // 2-14.
  std::vector<std::string> columns;
  // The column, counted from zero, that holds the rows' classes and so is no feature.
  std::optional<std::size_t> label_column;
};

// Describes one input of the plan, which takes `columns` columns of the table. The table's header
// can select those columns by the input's `name` or `alias`.
struct CsvField {
  std::string name;
  std::size_t columns;
  Type type;  // Float32 or an integer type.
  bool may_be_missing;
  std::string alias;
};

struct CsvTable {
  std::vector<Tensor> fields;      // One tensor of shape [rows, columns] for each `CsvField`.
  std::vector<std::size_t> lines;  // The line number in the file of each row.
};

// Parses `file` into one tensor for each of `fields`. On bad input it throws an `Error` that names
// the line and the cause.
CsvTable parse_csv(std::span<const std::byte> file, std::span<const CsvField> fields,
                   const CsvOptions& options, Notes& notes);

}  // namespace ingot::tools
