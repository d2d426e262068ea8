// Defines `ingot_all_kernels`. It has a file of its own because it pulls every kernel into the
// link.
#include <ingot/kernels.h>

#include "runtime/c/bridge.h"

using namespace ingot;

INGOT_SYMBOL ingot_kernel_table ingot_all_kernels() {
  return {reinterpret_cast<const ingot_kernel* const*>(kernels::all().data()),
          kernels::all().size()};
}
