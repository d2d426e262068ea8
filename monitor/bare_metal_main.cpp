// The `main` function of the bare-metal monitor, with every kernel that the board has room for.
#include <ingot/kernels.h>

#include "monitor/bare_metal.h"

int main() {
  using namespace ingot::kernels;
#if defined(INGOT_MONITOR_KERNELS)
  static constexpr const ingot::Kernel* kKernels[] = {INGOT_MONITOR_KERNELS};
  ingot::monitor::serve_uart(kKernels);
#else
  ingot::monitor::serve_uart(all());
#endif
}
