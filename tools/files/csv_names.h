// What a header's names say: which input a column is for, and which columns are only an index.
#pragma once

#include "tools/files/csv.h"

namespace ingot::tools {

// Each kind of likeness includes those before it.
enum class Likeness : std::uint8_t {
  kExact,
  // As exporters rename: `sepal length (cm)` becomes `sepal_length__cm_`, `2nd` becomes `_2nd`, and
  // `age` becomes `age:0` or `serving_default_age:0`.
  kRenamed,
  // The same letters and digits, in either case.
  kLoose,
};

// Whether the header's cell is the name or the alias of the field.
bool names_field(std::string_view cell, const CsvField& field, Likeness likeness);

// A name that ends in a number: `x_12` and `x[12]` have the stem `x` and the number 12.
struct NumberedName {
  std::string_view stem;
  double number;
};
std::optional<NumberedName> split_number(std::string_view cell);

// What pandas, R and Spark call a column of row labels. An empty name is one.
bool is_index_name(std::string_view cell);
// What people call such a column, such as `id`.
bool is_identifier_name(std::string_view cell);

}  // namespace ingot::tools
