// Avoids repeated copying when an unrolled loop collects its results in one tensor. Each iteration
// slices out the rows on either side of one row, and concatenates them around the new row. Done
// literally, that copies the whole tensor in every iteration. These two functions look through the
// concatenations to their parts, so that each row is copied only once.
#pragma once

#include "compiler/ops/ops.h"

namespace ingot::tflite {

// Behaves like `slice`. However, if `x` is a concatenation along `axis` and the range covers only
// whole parts of it, the result is a concatenation of just those parts.
Value slice_parts(Value x, std::size_t axis, std::int64_t start, std::int64_t count);

// Flattens nested concatenations along the same axis into a single concatenation. Returns `x`
// unchanged if it is not a concatenation.
Value join_parts(Value x);

}  // namespace ingot::tflite
