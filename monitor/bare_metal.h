// The entry point of the monitor on a bare-metal board.
#pragma once

#include <ingot/kernel.h>
#include <ingot/signature.h>

namespace ingot::monitor {

// Runs the monitor on the board's UART, and never returns. The monitor can run only plans whose
// kernels are all in `kernels`, and which `key` has signed if there is one.
void serve_uart(KernelTable kernels, const PublicKey* key = nullptr);

}  // namespace ingot::monitor
