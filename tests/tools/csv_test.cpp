// Tests the CSV reader on many dialects, and checks its messages for files that it refuses.
#include "tools/files/csv.h"

#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>

#include "host/error.h"

namespace ingot::tools {
namespace {

using namespace std::string_literals;
using Floats = std::vector<float>;

Tensor read(const std::string& text, const CsvOptions& options = {}, std::size_t columns = 2,
            Type type = Type::kFloat32) {
  Notes notes;
  return parse_csv(to_bytes(text), {{CsvField{"x", columns, type, type == Type::kFloat32}}},
                   options, notes)
      .fields[0];
}

TEST_CASE("every spelling of a table gives the numbers of a clean one") {
  for (const std::string& text :
       {"1.5,-2\n3,1234.5\n"s, "a,b\n1.5,-2\n3,1234.5"s,
        "Report for 2024\n\na,b\n1.5,-2\n3,1234.5\n"s,
        "Report,,\n,,\n\"a,\"\"1\"\"\",\"b\nc\",\n1.5,-2,\n3,1234.5,\n,,\n"s,
        "Report\n1.5,-2\n3,1234.5\n"s, "\uFEFF1.5,-2\r\n\r\n3,1234.5\r\n\r\n"s,
        "1.5,-2\r3,1234.5\r"s, "sep=;\na;b\n1,5;-2\n3;1.234,5\n"s,
        "1,5\t\u22122\n3\t1\u00A0234,5\n"s, "\"1,5\",-2\n3,\"1234,5\"\n"s,
        "1.5 , \"-2\"\n+3,\"1,234.5\"\n"s, "  1.5e0   -2\n3 1234.5 \n"s, "1.5|-2\n3|1'234.5\n"s,
        ",a,b\n0,1.5,-2\n1,3,1234.5\n"s, ",1.5,-2\n,3,1234.5\n"s}) {
    CAPTURE(text);
    CHECK(read(text).to_vector<float>() == Floats{1.5, -2, 3, 1234.5});
  }
  CHECK(read("\xFF\xFE"
             "1\0\t\0"
             "2\0"s)
            .to_vector<float>() == Floats{1, 2});
}

TEST_CASE("options settle what a file leaves open") {
  CHECK(read("0,1\n2,3\n", {.has_header = true}).to_vector<float>() == Floats{2, 3});
  CHECK(read("Title\n7,8\n2,3\n", {.has_header = true}).to_vector<float>() == Floats{2, 3});
  CHECK(read("id,a,b\nx,,\ny,1,2\n", {.columns = {"2-3"}}).shape == Shape{2, 2});
  CHECK(read("0,1\n", {.has_header = false}).to_vector<float>() == Floats{0, 1});
  CHECK(read("1,234;2\n", {.decimal_mark = '.'}).to_vector<float>() == Floats{1234, 2});
  CHECK(read("1,5\n2\n", {.decimal_mark = ','}, 1).to_vector<float>() == Floats{1.5, 2});
  CHECK(read("7,7,7\n1,2\n", {.skipped_lines = 1}).to_vector<float>() == Floats{1, 2});
  CHECK(read("id,a,b\nx,1,2\n", {.columns = {"b", "2"}}).to_vector<float>() == Floats{2, 1});
  CHECK(read("x,1,2,y\n", {.columns = {"2-3"}}).to_vector<float>() == Floats{1, 2});
}

TEST_CASE("a missing value is NaN, and an integer is exact") {
  const Floats values = read("a,b\n,1\n2,\nNA,nan\n").to_vector<float>();
  CHECK(std::ranges::count_if(values, [](float x) { return std::isnan(x); }) == 4);
  CHECK(values[2] == 2);
  CHECK(read("9007199254740993,3.0", {}, 2, Type::kInt64).integers() == Shape{9007199254740993, 3});
}

TEST_CASE("a header that nearly names the inputs does not swap them, and rounding is noted") {
  const std::vector<CsvField> fields{{"age", 1, Type::kFloat32}, {"income", 1, Type::kFloat32}};
  Notes notes;
  const auto age = [&](const std::string& text) {
    return parse_csv(to_bytes(text), fields, {}, notes).fields[0].to_vector<float>();
  };
  CHECK(age("income,age\n52000,31") == Floats{31});
  CHECK(age("Income,Age\n52000,31") == Floats{31});
  for (const char* text : {"Age,pay\n31,0.1", "income,years\n52000,31"})
    CHECK_THROWS_WITH_AS(age(text), doctest::Contains("--columns"), Error);
  CHECK(notes.empty());
  age("16777217,1e-50");
  CHECK(notes == Notes{"the model takes float32, which rounds 2 numbers here: '16777217' on line 1 "
                       "becomes 16777216"});
}

TEST_CASE("a refusal names the line and the cause") {
  const auto check = [](const std::string& text, const char* cause, std::size_t columns = 2,
                        Type type = Type::kFloat32) {
    CAPTURE(text);
    CHECK_THROWS_WITH_AS(read(text, {}, columns, type), doctest::Contains(cause), Error);
  };
  check("", "no rows");
  check("a,b\n", "no rows");
  check("1,2\n3\n", "line 2 has 1 cell");
  check("a,b\n1,2,3\n", "line 2 has 3 cells");
  check("1,2,3\n", "--columns");
  check("1,2x\n3,4\n", "line 1, column 2: '2x' is not a number");
  check("1,2\ntotal,3\n", "line 2, column 1");
  check("0,1\n2,3\n", "--header");
  check("1;2\n1,234;5\n", "line 2 has '1,234'");
  check("1.234;5\n", "--decimal");
  check("1,5;2.5\n", "decimal mark ','");
  check("1,2\n,\n3,4\n", "line 2 is empty");
  check("1\n\n3\n", "line 2 is empty", 1);
  check("1,\"2\n", "never closed");
  check("1,1e50\n", "beyond the range");
  check("1,\n", "missing", 2, Type::kInt32);
  check("1,2.5\n", "cannot hold", 2, Type::kInt32);
  check("a,b\n10%,20%\n0,0\n", "line 2, column 1");
  check("a,b\n#DIV/0!,ERR\n1,2\n", "line 2, column 1");
  check("a,b\nEUR,years\n1,2\n", "line 2, column 1");
  check("1kg,2kg\n1,2\n", "line 1, column 1");
  check("x\n1.5x\n3\n", "line 2, column 1", 1);
  check("x\n\n2\n3\n", "line 2 is empty", 1);
  check("PK\3\4", "workbook");
}

}  // namespace
}  // namespace ingot::tools
