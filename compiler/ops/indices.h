// What the operations that take indices share: gather, embedding bags and scatter.
#pragma once

#include "compiler/ops/elementwise.h"
#include "compiler/program/program.h"
#include "compiler/program/recipe.h"

namespace ingot {

// As int32 or int64.
inline Value as_indices(Value indices) {
  require(!is_float(indices->element()) && indices->element() != Type::kBool,
          "its indices are {}, not integers", to_string(indices->element()));
  return indices->element() == Type::kInt64 ? indices : cast(indices, Type::kInt32);
}

// Marks a step whose second input indexes a table of so many rows. A bad index ends the run there.
inline void takes_indices(Step& step, std::uint32_t table_rows) {
  step.can_fail = true;
  step.table_rows = table_rows;
}

}  // namespace ingot

namespace ingot::spirv {

inline Constants extents_of(const flatbuffers::Vector<std::uint32_t>& extents) {
  Constants constants{{"kDepth", extents.size()}};
  for (std::uint32_t axis = 0; axis < extents.size(); ++axis)
    set(constants, "kExtents", axis, extents[axis]);
  return constants;
}

}  // namespace ingot::spirv
