// The board interfaces for a bare-metal Cortex-M, under the name that its firmware uses.
#pragma once

#include "platform/bare_metal/board.h"

namespace ingot::platform {

using CortexMBoard = BareMetalBoard;

}  // namespace ingot::platform
