// The result of analysing whether a model's first axis is a batch.
#pragma once

#include <cstdint>
#include <string>

namespace ingot {

// What `ingot run` needs to know about a plan's first axis before it feeds the rows of a data table
// along that axis as a batch.
struct RowFacts {
  // The extent that every input and output has on its first axis. Zero if they share no extent, or
  // if the extent is 1 and no node is known to mix the rows.
  std::int64_t rows = 0;
  bool are_independent = false;
  // Whether the model leaves the first extent free, so that it could have been compiled to take a
  // whole table in one run.
  bool is_axis_free = false;
  // If the rows are not independent, the name of the node that mixes them or treats them unequally.
  std::string mixer;
};

}  // namespace ingot
