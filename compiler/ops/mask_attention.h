// Masks the padding of an attention's scores and weights without a pass over those large tensors.
#pragma once

#include "compiler/ir/graph.h"

namespace ingot {

// Returns the float32 `x` with the scalar `fill` wherever `flags`, a list along its last axis, is
// false. At least one flag must be true. Returns null if it knows no cheaper way than a select.
Value mask_attention(Value x, Value flags, Value fill);

}  // namespace ingot
