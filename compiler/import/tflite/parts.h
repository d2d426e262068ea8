// A loop collects its results in one tensor: each trip cuts out a row, and joins what is left
// around the new one. As written, that copies the whole tensor in every trip. With these two
// functions, the cuts find the parts that were joined, and each row is copied once.
#pragma once

#include "compiler/ops/ops.h"

namespace ingot::tflite {

// As `slice`, but whole parts of a concatenation are joined anew.
Value slice_parts(Value x, std::size_t axis, std::int64_t start, std::int64_t count);

// One concatenation for a nest of them along one axis. Any other value is left as it is.
Value join_parts(Value x);

}  // namespace ingot::tflite
