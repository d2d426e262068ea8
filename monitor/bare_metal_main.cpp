// The `main` function of the bare-metal monitor, with every kernel that the board has room for.
#include <ingot/kernels.h>

#include "monitor/bare_metal.h"
#include "monitor/built_in_key.h"

int main() {
  using namespace ingot::kernels;
#if defined(INGOT_MONITOR_KERNELS)
  static constexpr const ingot::Kernel* kKernels[] = {INGOT_MONITOR_KERNELS};
  ingot::monitor::serve_uart(kKernels, ingot::monitor::kBuiltInKey);
#else
  ingot::monitor::serve_uart(all(), ingot::monitor::kBuiltInKey);
#endif
}
