// Finds a kernel in a table by its name.
#include <ingot/kernel.h>

namespace ingot {

const Kernel* find_kernel(KernelTable table, std::string_view name) {
  for (const Kernel* kernel : table) {
    if (kernel->name == name) return kernel;
  }
  return nullptr;
}

}  // namespace ingot
