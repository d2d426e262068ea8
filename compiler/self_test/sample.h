// A summary of the values that a step's input had in a rehearsal. A probe of that step chooses its
// own input values from a similar range.
#pragma once

#include <span>

#include "host/tensor.h"

namespace ingot {

struct Sample {
  // The minimum, median and maximum of up to 32 of the input's elements. NaN and huge values, such
  // as those of an attention mask, are left out. All three are zero if no element remains.
  double low = 0;
  double median = 0;
  double high = 0;
  // A copy of the whole input, if it is a small tensor of integers and its step can fail, since
  // such a step may reject any other values. Otherwise empty.
  Bytes bytes;
};

Sample take_sample(std::span<const std::byte> bytes, Type type, bool step_can_fail);

}  // namespace ingot
