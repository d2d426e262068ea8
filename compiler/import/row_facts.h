#pragma once

#include <cstdint>
#include <string>

namespace ingot {

// What `ingot run` must know about a plan's first axis before it spreads a table's rows along it.
struct RowFacts {
  // The extent of the first axis of every input and output. Zero if there is nothing to tell.
  std::int64_t rows = 0;
  bool are_independent = false;
  // Whether the model leaves that extent free, and so could have taken a whole table in one run.
  bool is_axis_free = false;
  // Unless they are independent: the node that mixes the rows, or that treats them unequally.
  std::string mixer;
};

}  // namespace ingot
