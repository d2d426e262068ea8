// What a step's input held in a rehearsal. A probe takes its own values from around there.
#pragma once

#include <span>

#include "host/tensor.h"

namespace ingot {

struct Sample {
  // Of some of its elements, leaving out NaN and huge values such as a mask's. Zero if that is all.
  double low = 0;
  double median = 0;
  double high = 0;
  // All of it, if it is small and the step may accept nothing else.
  Bytes bytes;
};

Sample take_sample(std::span<const std::byte> bytes, Type type, bool step_can_fail);

}  // namespace ingot
