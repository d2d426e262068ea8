// A table of feature rows. docs/tables.md says which forms are read, and which are ambiguous.
#pragma once

#include <optional>

#include "tools/files/convert.h"

namespace ingot::tools {

// What the file does not show, or shows ambiguously.
struct CsvOptions {
  std::optional<char> delimiter;
  std::optional<char> decimal_mark;
  std::optional<bool> has_header;
  std::size_t skipped_lines = 0;
  // Names, numbers from one, or ranges such as 2-14.
  std::vector<std::string> columns;
};

// The columns of one input, which the header may choose by its name or its alias.
struct CsvField {
  std::string name;
  std::size_t columns;
  Type type;  // Float32 or an integer type.
  bool may_be_missing;
  std::string alias;
};

struct CsvTable {
  std::vector<Tensor> fields;      // Each of [rows, columns].
  std::vector<std::size_t> lines;  // For each row.
};

// Throws an `Error` that names the line and the cause.
CsvTable parse_csv(std::span<const std::byte> file, std::span<const CsvField> fields,
                   const CsvOptions& options, Notes& notes);

}  // namespace ingot::tools
