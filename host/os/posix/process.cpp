// Implements the questions about this process for Linux and macOS.
#include "host/os/process.h"

#include <dlfcn.h>
#include <unistd.h>

#ifdef __GLIBC__
#include <link.h>
#include <malloc.h>
#include <sys/auxv.h>
#endif

#include <csignal>

namespace ingot {

void prepare_process() {
  // Exceeding the file size limit then gives an ordinary write error instead of killing the
  // process.
  std::signal(SIGXFSZ, SIG_IGN);
}

bool is_terminal(std::FILE* stream) { return isatty(fileno(stream)) != 0; }

std::filesystem::path this_binary() {
  static const char kHere = 0;
  Dl_info symbol{};
#ifdef __GLIBC__
  // For a program, `dladdr` gives only argv[0]. /proc/self/exe would be missing in a chroot.
  link_map* object = nullptr;
  dladdr1(&kHere, &symbol, reinterpret_cast<void**>(&object), RTLD_DL_LINKMAP);
  if (object == nullptr || *object->l_name == '\0') {
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    symbol.dli_fname = reinterpret_cast<const char*>(getauxval(AT_EXECFN));
  }
#else
  dladdr(&kHere, &symbol);
#endif
  return std::filesystem::canonical(symbol.dli_fname);
}

void return_free_memory() {
#ifdef __GLIBC__
  malloc_trim(0);
#endif
}

}  // namespace ingot
