// The strided copy, to which transposes, slices, concatenations and paddings all lower.
#pragma once

#include "compiler/program/lowering.h"

namespace ingot {

// A tensor's elements as a strided walk over another's.
struct Reading {
  Value value;
  std::int64_t origin;
  Shape strides;
};

// Looks through a chain of transposes and slices, so that one copy does the work of them all.
Reading reading_of(Value x);

// Appends a step that copies a tensor of `shape` into the node's buffer, from element `first` on.
Step& add_copy(Lowering& to, const Node& node, const Reading& from, const Shape& shape,
               std::int64_t first = 0);

}  // namespace ingot
