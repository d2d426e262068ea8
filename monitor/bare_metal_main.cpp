// The monitor on a bare-metal board, with every kernel.
#include <ingot/kernels.h>

#include "monitor/bare_metal.h"

int main() { ingot::monitor::serve_uart(ingot::kernels::all()); }
