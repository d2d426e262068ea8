// A monitor with the one kernel that tests/cli/start_up_test.py needs.
#include <ingot/kernels.h>

#include "monitor/bare_metal.h"

int main() {
  static constexpr std::array kKernels{&ingot::kernels::elementwise_add_f32};
  ingot::monitor::serve_uart(kKernels);
}
