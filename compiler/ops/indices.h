// Helpers for the operations that take indices: gather, embedding bags and scatter.
#pragma once

#include "compiler/ops/elementwise.h"
#include "compiler/program/program.h"
#include "compiler/program/recipe.h"

namespace ingot {

// Returns int64 `indices` unchanged, and casts other integers to int32. Throws for any other type.
inline Value as_indices(Value indices) {
  require(!is_float(indices->element()) && indices->element() != Type::kBool,
          "its indices are {}, not integers", to_string(indices->element()));
  return indices->element() == Type::kInt64 ? indices : cast(indices, Type::kInt32);
}

// Records that the second input of `step` indexes a table with `table_rows` rows, and that the step
// therefore fails if an index is out of range.
inline void takes_indices(Step& step, std::uint32_t table_rows) {
  step.can_fail = true;
  step.table_rows = table_rows;
}

}  // namespace ingot

namespace ingot::spirv {

// Returns the shader constants for the number and the extents of the table axes that are indexed.
inline Constants extents_of(const flatbuffers::Vector<std::uint32_t>& extents) {
  Constants constants{{"kDepth", extents.size()}};
  for (std::uint32_t axis = 0; axis < extents.size(); ++axis)
    set(constants, "kExtents", axis, extents[axis]);
  return constants;
}

}  // namespace ingot::spirv
