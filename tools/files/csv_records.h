// Delimited text as records of cells, as RFC 4180 has it and as spreadsheets save it.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace ingot::tools {

// As UTF-8. A byte-order mark may say that the file is UTF-16, and is dropped.
std::string decode_text(std::span<const std::byte> file);

struct Record {
  std::size_t line;  // Where it starts, from one.
  // Without their quotes and the space around them. A quote within is still doubled.
  std::vector<std::string_view> cells;
};

// A space as the delimiter stands for any run of spaces and tabs. Throws for a quote that is never
// closed.
std::vector<Record> split_records(std::string_view text, char delimiter,
                                  std::size_t most = SIZE_MAX);

// For a message: printable, and cut short.
std::string shown(std::string_view cell);

// Quoted as needed, and so that no spreadsheet takes it for a formula.
std::string to_text_cell(std::string_view text);

}  // namespace ingot::tools
