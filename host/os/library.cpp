// Loads each shared library once, with libuv.
#include "host/os/library.h"

#include <uv.h>

#include <algorithm>
#include <array>
#include <map>
#include <mutex>

#include "host/error.h"
#include "host/os/file.h"

namespace ingot {

bool is_machine_code(const std::filesystem::path& path) {
  const Bytes file = read_file(path);
  const std::string_view text(reinterpret_cast<const char*>(file.data()), file.size());
  // These start the programs of Linux, Windows and macOS.
  constexpr std::array<std::string_view, 3> kStarts{"\177ELF", "MZ", "\xCF\xFA\xED\xFE"};
  return std::ranges::any_of(kStarts, [&](auto start) { return text.starts_with(start); });
}

const void* find_in_library(const std::filesystem::path& path, const std::string& symbol) {
  struct Library {
    uv_lib_t handle;
    Bytes file;
  };
  static std::mutex mutex;
  static std::map<std::filesystem::path, Library> loaded;

  const Bytes file = read_file(path);
  // Given a bare name, the system would search its own folders.
  const std::filesystem::path whole = std::filesystem::canonical(path);
  const std::scoped_lock lock(mutex);
  if (!loaded.contains(whole)) {
    uv_lib_t handle{};
    if (uv_dlopen(whole.string().c_str(), &handle) != 0) {
      const std::string cause = uv_dlerror(&handle);
      uv_dlclose(&handle);
      fail(
          "cannot load {}: {}; it must be a shared library for this machine, as `cc -shared "
          "-fPIC` makes",
          path.string(), cause);
    }
    loaded.emplace(whole, Library{handle, file});
  }
  require(loaded.at(whole).file == file,
          "{} has changed since this process loaded it; give the new build another name, or start "
          "again",
          path.string());
  void* address = nullptr;
  uv_dlsym(&loaded.at(whole).handle, symbol.c_str(), &address);
  return address;
}

}  // namespace ingot
