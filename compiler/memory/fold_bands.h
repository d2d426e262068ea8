// Saves the flash of a schedule in bands, by storing its hundreds of similar steps as repeats.
#pragma once

#include "compiler/memory/schedule.h"

namespace ingot {

// Replaces sequences of bands with repeats of bands, if that makes the plan notably smaller. A run
// then calls the same kernels in the same order, on the same addresses.
void fold_bands(Schedule& schedule);

}  // namespace ingot
