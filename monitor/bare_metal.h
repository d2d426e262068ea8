// The entry point of the monitor on a bare-metal board.
#pragma once

#include <ingot/kernel.h>

namespace ingot::monitor {

// Runs the monitor on the board's UART, and never returns. The monitor can run only plans whose
// kernels are all in `kernels`.
void serve_uart(KernelTable kernels);

}  // namespace ingot::monitor
