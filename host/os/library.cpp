// Loads each shared library once, with `dlopen`.
#include "host/os/library.h"

#include <dlfcn.h>

#include <map>
#include <mutex>

#include "host/error.h"
#include "host/os/file.h"

namespace ingot {

bool is_machine_code(const std::filesystem::path& path) {
  const Bytes file = read_file(path);
  return std::string_view(reinterpret_cast<const char*>(file.data()), file.size())
      .starts_with("\177ELF");
}

const void* find_in_library(const std::filesystem::path& path, const std::string& symbol) {
  struct Library {
    void* handle;
    Bytes file;
  };
  static std::mutex mutex;
  static std::map<std::filesystem::path, Library> loaded;

  const Bytes file = read_file(path);
  // Given a bare name, `dlopen` would search the system's folders.
  const std::filesystem::path whole = std::filesystem::canonical(path);
  const std::scoped_lock lock(mutex);
  if (!loaded.contains(whole)) {
    void* handle = dlopen(whole.c_str(), RTLD_NOW | RTLD_LOCAL);
    if (handle == nullptr) {
      fail(
          "cannot load {}: {}; it must be a shared library for this machine, as `cc -shared "
          "-fPIC` makes",
          path.string(), dlerror());  // NOLINT(concurrency-mt-unsafe): it is per thread.
    }
    loaded.emplace(whole, Library{handle, file});
  }
  require(loaded.at(whole).file == file,
          "{} has changed since this process loaded it; give the new build another name, or start "
          "again",
          path.string());
  return dlsym(loaded.at(whole).handle, symbol.c_str());
}

}  // namespace ingot
