// Interprets the names in a table's header: which input a column belongs to, and which columns are
// only a row index.
#pragma once

#include "tools/files/csv.h"

namespace ingot::tools {

// How closely a column's name must match an input's name. Each level also accepts everything that
// the levels before it accept.
enum class NameMatch : std::uint8_t {
  kExact,
  // The input's name is the column's name as a model exporter rewrites it: `sepal length (cm)`
  // becomes `sepal_length__cm_`, `2nd` becomes `_2nd`, and `age` becomes `age:0` or
  // `serving_default_age:0`.
  kRenamed,
  // The names have the same letters and digits, ignoring case and punctuation.
  kLoose,
};

// Returns whether the header cell `cell` matches the name or the alias of `field`.
bool names_field(std::string_view cell, const CsvField& field, NameMatch likeness);

// A name that ends in a number: `x_12` and `x[12]` have the stem `x` and the number 12.
struct NumberedName {
  std::string_view stem;
  double number;
};
std::optional<NumberedName> split_number(std::string_view cell);

// Returns whether `cell` is a name that pandas, R or Spark gives to a column of row labels. An
// empty name counts as such a name.
bool is_index_name(std::string_view cell);
// Returns whether `cell` is a name that people often give to a column of row labels, such as `id`.
bool is_identifier_name(std::string_view cell);

}  // namespace ingot::tools
