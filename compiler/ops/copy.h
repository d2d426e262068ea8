// The strided copy, to which transposes, slices, concatenations and constant padding all lower.
#pragma once

#include "compiler/program/lowering.h"

namespace ingot {

// Describes a tensor as a strided view of the elements of `value`. `origin` is the index of its
// first element, and `strides` has a stride in elements for each of its axes.
struct Reading {
  Value value;
  std::int64_t origin;
  Shape strides;
};

// Describes `x` as a strided view of the value behind any chain of transposes and slices, so that
// one copy can do the work of the whole chain.
Reading reading_of(Value x);

// Appends a step that copies a block of `shape` from `from` into the node's buffer. The block
// starts at element `first` of the node's result.
Step& add_copy(Lowering& to, const Node& node, const Reading& from, const Shape& shape,
               std::int64_t first = 0);

}  // namespace ingot
