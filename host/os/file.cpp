// Reads a file or a pipe to its end, into a buffer that grows as needed.
#include "host/os/file.h"

#include <ingot/kernel.h>

#include <cerrno>
#include <cstdio>
#include <memory>
#include <system_error>

#include "host/error.h"

namespace ingot {

Bytes read_file(const std::filesystem::path& path) {
  const auto check = [&](bool succeeded) {
    if (!succeeded)
      fail("cannot read {}: {}", path.string(), std::generic_category().message(errno));
  };
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "rb"),
                                                             std::fclose);
  check(file != nullptr);
  // The file's size is only a hint for the first allocation, because a pipe has no size.
  std::error_code no_size;
  const std::uintmax_t hint = std::filesystem::file_size(path, no_size);
  Bytes bytes;
  std::size_t size = 0;
  for (std::size_t room = no_size ? 4096 : hint + 1; size == bytes.size(); room *= 2) {
    require(room <= std::size_t{kMaxRegionBytes} + 1, "cannot read {}: it is larger than 2 GiB",
            path.string());
    bytes.resize(room);
    size += std::fread(bytes.data() + size, 1, room - size, file.get());
    check(std::ferror(file.get()) == 0);
  }
  bytes.resize(size);
  return bytes;
}

}  // namespace ingot
