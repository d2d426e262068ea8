// Monitor firmware for tests/cli/start_up_test.py. It links only the one kernel that the test
// needs.
#include <ingot/kernels.h>

#include "monitor/bare_metal.h"

int main() {
  static constexpr std::array kKernels{&ingot::kernels::elementwise_add_f32};
  ingot::monitor::serve_uart(kKernels);
}
