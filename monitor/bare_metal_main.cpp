// The `main` function of the bare-metal monitor that includes every kernel.
#include <ingot/kernels.h>

#include "monitor/bare_metal.h"

int main() { ingot::monitor::serve_uart(ingot::kernels::all()); }
