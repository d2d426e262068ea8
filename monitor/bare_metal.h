#pragma once

#include <ingot/kernel.h>

namespace ingot::monitor {

// Serves the board's UART for ever, and runs the plans that need only these kernels.
void serve_uart(KernelTable kernels);

}  // namespace ingot::monitor
