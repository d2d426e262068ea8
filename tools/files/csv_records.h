// Splits delimited text into records of cells. It accepts RFC 4180 and the variations that
// spreadsheets save.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace ingot::tools {

// Returns the file's text as UTF-8, without any byte-order mark. A file that starts with a UTF-16
// byte-order mark is converted.
std::string decode_text(std::span<const std::byte> file);

struct Record {
  std::size_t line;  // The line on which the record starts, counted from one.
  // The cells, without their enclosing quotes and surrounding space. A quote inside a cell is still
  // doubled, as in the file.
  std::vector<std::string_view> cells;
};

// Splits `text` into records, and stops after `most` of them. If `delimiter` is a space, any run of
// spaces and tabs separates cells. Throws if a quote is never closed.
std::vector<Record> split_records(std::string_view text, char delimiter,
                                  std::size_t most = SIZE_MAX);

// Returns `cell` for use in a message: with control characters escaped, and truncated if long.
std::string shown(std::string_view cell);

// Returns `text` as a CSV cell, quoted if necessary. Text that a spreadsheet would take for a
// formula gets a leading apostrophe.
std::string to_text_cell(std::string_view text);

}  // namespace ingot::tools
