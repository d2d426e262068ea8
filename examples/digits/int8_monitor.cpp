// A smaller monitor, with the digit classifier's kernels and room for any later int8 model.
#include "digits.h"  // From ingot_add_model.
#include "monitor/bare_metal.h"

int main() { ingot::monitor::serve_uart(digits_kernels); }
