#include "tools/files/csv.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <numeric>

#include "compiler/error.h"
#include "tools/cli/print.h"
#include "tools/files/csv_numbers.h"
#include "tools/files/csv_records.h"

namespace ingot::cli {
namespace {

using Columns = std::vector<std::size_t>;

bool is_number(std::string_view cell) { return plain_number(cell, '.') || plain_number(cell, ','); }
bool is_word(std::string_view cell) { return !is_missing(cell) && !is_number(cell); }
bool is_empty(const Record& record) {
  return std::ranges::all_of(record.cells, &std::string_view::empty);
}
// What begins as a number or as a spreadsheet's error does is a spoilt value, not a name.
bool is_heading(const Record& record) {
  const auto is_name = [](std::string_view cell) {
    return is_word(cell) && cell.find_first_of("+-.0123456789") != 0 &&
           !(cell.starts_with('#') && (cell.ends_with('!') || cell.ends_with('?')));
  };
  return std::ranges::any_of(record.cells, is_name) &&
         std::ranges::none_of(record.cells, is_number);
}
bool is_blank(const Record& record) { return record.cells.size() == 1 && record.cells[0].empty(); }

// Up to the last cell that holds something.
std::size_t filled_width(const Record& record) {
  return static_cast<std::size_t>(
      record.cells.rend() - std::find_if_not(record.cells.rbegin(), record.cells.rend(),
                                             [](std::string_view cell) { return cell.empty(); }));
}

std::string shown(std::string_view cell) {
  constexpr std::size_t kLongest = 40;
  return printable(cell.substr(0, kLongest)) + (cell.size() > kLongest ? "..." : "");
}

// The first mark that cuts most of the lines that hold digits. A comma comes late, since it may be
// decimal.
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

class Reader {
 public:
  Reader(std::string_view text, std::span<const CsvField> fields, const CsvOptions& options,
         Notes& notes)
      : fields_(fields), options_(options), notes_(notes) {
    for (const CsvField& field : fields) needed_ += field.columns;
    delimiter_ = find_delimiter(text, options, needed_);
    rows_ = split_records(text, delimiter_);
    std::erase_if(rows_,
                  [&](const Record& record) { return record.line <= options.skipped_lines; });
  }

  CsvTable read() {
    take_heading();
    drop_empty_rows();
    const Columns columns = choose_columns();
    const char decimal_mark = find_decimal_mark(columns);
    CsvTable table;
    for (const CsvField& field : fields_)
      table.fields.push_back(
          {field.type, {std::ssize(rows_), static_cast<std::int64_t>(field.columns)}});
    for (const Record& row : rows_) {
      table.lines.push_back(row.line);
      auto column = columns.begin();
      for (std::size_t i = 0; i < fields_.size(); ++i) {
        for (std::size_t left = fields_[i].columns; left > 0; --left, ++column) {
          try {
            append(table.fields[i].bytes, fields_[i], row.cells[*column], decimal_mark);
          } catch (const Error& error) {
            fail("line {}, column {}: {}", row.line, *column + 1, error.what());
          }
        }
      }
    }
    if (missing_ != 0)
      notes_.push_back(fmt::format("it has {}, taken as NaN", count_of(missing_, "missing value")));
    if (rounded_ != 0) {
      notes_.push_back(fmt::format("float32 changes {} that it has, too long or too small",
                                   count_of(rounded_, "number")));
    }
    return table;
  }

 private:
  // Above the first line that is mostly numbers, the header is the first line of words that is as
  // wide as that one, or else the last. What is above the header is a title, and all below is data.
  void take_heading() {
    const auto is_data = [&](const Record& record) {
      const auto numbers = std::ranges::count_if(record.cells, is_number);
      const auto words = std::ranges::count_if(record.cells, is_word);
      return numbers != 0 &&
             (static_cast<std::size_t>(numbers) >= needed_ || numbers > words || words == 0);
    };
    const auto top = std::ranges::find_if_not(rows_, is_empty);
    const auto data = std::ranges::find_if(rows_, is_data);
    const std::size_t width = data != rows_.end() ? filled_width(*data) : needed_;
    auto header = rows_.end();
    if (options_.has_header == true) {
      header =
          std::find_if(top, data, [&](const Record& row) { return filled_width(row) >= width; });
    } else if (!options_.has_header) {
      for (auto row = top; row < data; ++row) {
        if (!is_heading(*row)) continue;
        header = row;
        if (width > 1 && filled_width(*row) >= width) break;
      }
    }
    const auto first = header != rows_.end() ? header + 1 : top;
    if (!options_.has_header && first != rows_.end()) check_is_no_header(*first);
    if (header != rows_.end()) header_ = *header;
    if (header != rows_.end() && header != top)
      notes_.push_back(fmt::format("all above line {} is taken for a title", header->line));
    rows_.erase(rows_.begin(), first);
    // In one column, a missing first value looks like this.
    if (header_ && width == 1 && !rows_.empty()) check_is_no_gap(rows_[0], width);
  }

  static void check_is_no_gap(const Record& row, std::size_t width) {
    require(!is_empty(row) || (is_blank(row) && width > 1),
            "line {} is empty, and may be a gap or a row of missing values; delete it, or write NA",
            row.line);
  }

  // pandas numbers the columns that have no names.
  static void check_is_no_header(const Record& record) {
    const std::span cells = std::span(record.cells).subspan(record.cells[0].empty() ? 1 : 0);
    std::size_t next = 0;
    require(
        cells.size() < 2 ||
            !std::ranges::all_of(
                cells, [&](std::string_view cell) { return cell == std::to_string(next++); }),
        "line {} counts 0, 1, ..., and may be a header or a row; give --header yes or --header no",
        record.line);
  }

  void drop_empty_rows() {
    const auto before = std::ranges::find_if_not(rows_, is_empty);
    require(before != rows_.end(), "it has no rows of numbers");
    std::size_t dropped = 0;
    const auto count = [&](const Record& record) { dropped += !is_blank(record); };
    std::for_each(rows_.begin(), before, count);
    rows_.erase(rows_.begin(), before);
    for (; is_empty(rows_.back()); rows_.pop_back()) count(rows_.back());
    if (dropped != 0)
      notes_.push_back(fmt::format("it has {} of empty cells alone around its rows, skipped",
                                   count_of(dropped, "line")));

    for (const Record& row : rows_) width_ = std::max(width_, filled_width(row));
    // A title of one cell is no header for many.
    if (header_ && filled_width(*header_) == 1 && width_ > 1) header_.reset();
    width_ = header_ ? filled_width(*header_)
                     : std::max(filled_width(rows_[0]), std::min(needed_, rows_[0].cells.size()));
    if (!header_ && !options_.columns.empty()) width_ = rows_[0].cells.size();
    for (const Record& row : rows_) {
      check_is_no_gap(row, width_);
      require(is_blank(row) || (row.cells.size() >= width_ && filled_width(row) <= width_),
              "line {} has {}, and {} has {}", row.line,
              count_of(std::max(filled_width(row), std::min(row.cells.size(), width_)), "cell"),
              header_ ? fmt::format("the header on line {}", header_->line)
                      : fmt::format("line {}", rows_[0].line),
              width_);
    }
    std::erase_if(rows_, is_blank);
  }

  std::optional<std::size_t> column_named(std::string_view name) const {
    if (!header_) return std::nullopt;
    const auto found = std::ranges::find(header_->cells, name);
    if (found == header_->cells.end() || name.empty()) return std::nullopt;
    require(std::ranges::count(header_->cells, name) == 1, "the header on line {} has '{}' twice",
            header_->line, shown(name));
    return found - header_->cells.begin();
  }

  void add_listed(Columns& columns, std::string_view item) const {
    if (const auto named = column_named(item)) return columns.push_back(*named);
    const char* const end = item.data() + item.size();
    std::size_t first = 0;
    const char* next = std::from_chars(item.data(), item.data() + item.size(), first).ptr;
    std::size_t last = first;
    if (next != end && *next == '-') {
      last = width_;
      next = std::from_chars(next + 1, end, last).ptr;
    }
    require(
        next == end && first >= 1 && first <= last && last <= width_,
        "--columns has '{}', which is no name in its header, and no number or range from 1 to {}",
        shown(item), width_);
    for (; first <= last; ++first) columns.push_back(first - 1);
  }

  Columns choose_columns() const {
    Columns columns;
    for (const std::string& item : options_.columns) add_listed(columns, item);
    if (!options_.columns.empty()) {
      require(columns.size() == needed_, "--columns chooses {}, and the plan needs {}",
              columns.size(), needed_);
      return columns;
    }
    for (const CsvField& field : fields_) {
      if (const auto named = column_named(field.name); named && field.columns == 1)
        columns.push_back(*named);
    }
    if (columns.size() == needed_) return columns;

    // Columns with no name at the left are a margin, or the row numbers of pandas or R.
    std::size_t first = 0;
    const auto is_margin = [&](const Record& row) { return row.cells[first].empty(); };
    while (width_ - first > needed_ &&
           (header_ ? is_margin(*header_) : std::ranges::all_of(rows_, is_margin)))
      ++first;
    require(width_ - first == needed_, "line {} has {}, and the plan needs {}{}",
            (header_ ? *header_ : rows_[0]).line, count_of(width_, "column"), needed_,
            width_ < needed_
                ? ""
                : fmt::format(
                      "; choose them with --columns, such as 1-{}{}", needed_,
                      needed_ == 1 ? ", or give --decimal , if that is what the comma is" : ""));
    if (first != 0)
      notes_.push_back(
          fmt::format("it has {} with no name at the left, skipped", count_of(first, "column")));
    columns.resize(needed_);
    std::iota(columns.begin(), columns.end(), first);
    if (header_) check_order(*header_, first);
    return columns;
  }

  // Columns go by position unless all have their input's very name. A near miss must not swap them.
  void check_order(const Record& header, std::size_t position) const {
    for (const CsvField& field : fields_) {
      const auto found = std::ranges::find(header.cells, in_lower_case(field.name), in_lower_case);
      const auto at = static_cast<std::size_t>(found - header.cells.begin());
      require(
          fields_.size() == 1 || found == header.cells.end() ||
              (at >= position && at < position + field.columns),
          "the header on line {} has '{}' in column {}, but by position that input is in column "
          "{}; name every column as its input, or give their order with --columns",
          header.line, shown(field.name), at + 1, position + 1);
      position += field.columns;
    }
  }

  // One cell that reads only one way decides. 1,234 alone does not, nor does 1.234 between
  // semicolons.
  char find_decimal_mark(const Columns& columns) const {
    if (options_.decimal_mark) return *options_.decimal_mark;
    std::optional<std::pair<std::size_t, std::string_view>> doubtful;
    for (const Record& row : rows_) {
      for (const std::size_t column : columns) {
        const std::string_view cell = row.cells[column];
        if (cell.find_first_of(".,") == std::string_view::npos) continue;
        const bool with_point = plain_number(cell, '.').has_value();
        if (with_point != plain_number(cell, ',').has_value()) return with_point ? '.' : ',';
        if (with_point && !doubtful &&
            (delimiter_ == ';' || cell.find(',') != std::string_view::npos))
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

  void append(Bytes& bytes, const CsvField& field, std::string_view cell, char decimal_mark) {
    const auto put = [&](const Bytes& element) {
      bytes.insert(bytes.end(), element.begin(), element.end());
    };
    if (is_missing(cell)) {
      require(field.may_be_missing, "the value is missing, which the input '{}' cannot take",
              shown(field.name));
      ++missing_;
      return put(to_bytes(std::array{std::numeric_limits<float>::quiet_NaN()}));
    }
    const std::optional<std::string> text = plain_number(cell, decimal_mark);
    if (!text) {
      fail("'{}' is not a number{}", shown(cell),
           is_number(cell)
               ? fmt::format(" with the decimal mark '{}' that others have", decimal_mark)
               : "; if the column or the line is not data, see --columns, --header and "
                 "--skip-lines");
    }
    const char* const end = text->data() + text->size();
    std::int64_t integer = 0;
    if (const auto parsed = std::from_chars(text->data(), end, integer);
        field.type == Type::kInt64 && parsed.ec == std::errc() && parsed.ptr == end)
      return put(to_bytes(std::array{integer}));
    double number = 0;
    const bool is_in_range = std::from_chars(text->data(), end, number).ec == std::errc() &&
                             (field.type == Type::kFloat32
                                  ? std::isinf(number) || !std::isinf(static_cast<float>(number))
                                  : std::abs(number) < 0x1p53);
    require(is_in_range, "'{}' is beyond the range of {}", shown(cell), to_string(field.type));
    const auto narrow = static_cast<float>(field.type == Type::kFloat32 ? number : 0);
    const bool is_whole =
        std::abs(number) < 0x1p53 && text->find_first_of(".e") == std::string::npos;
    if (field.type == Type::kFloat32 && narrow != number && (is_whole || narrow == 0)) ++rounded_;
    put(Tensor::from_numbers(field.type, {}, {{number}}).bytes);
  }

  std::span<const CsvField> fields_;
  const CsvOptions& options_;
  Notes& notes_;
  std::size_t needed_ = 0;
  char delimiter_ = ',';
  std::vector<Record> rows_;
  std::optional<Record> header_;
  std::size_t width_ = 0;
  std::size_t missing_ = 0;
  std::size_t rounded_ = 0;
};

}  // namespace

CsvTable parse_csv(std::span<const std::byte> file, std::span<const CsvField> fields,
                   const CsvOptions& options, Notes& notes) {
  const std::string text = decode_text(file);
  return Reader(text, fields, options, notes).read();
}

}  // namespace ingot::cli
