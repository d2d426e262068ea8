// Implements access to files with the C library and libuv.
#include "host/os/file.h"

#include <ingot/kernel.h>
#include <unistd.h>
#include <uv.h>

#include <cerrno>
#include <system_error>

#include "host/error.h"

namespace ingot {

File open_file(const std::filesystem::path& path, const char* mode) {
  return {std::fopen(path.string().c_str(), mode), std::fclose};
}

std::optional<std::int64_t> seek(std::FILE* file, std::int64_t offset, int origin) {
  static_assert(sizeof(off_t) == sizeof offset);
  if (fseeko(file, offset, origin) != 0) return std::nullopt;
  return ftello(file);
}

Bytes read_file(const std::filesystem::path& path) {
  const auto check = [&](bool succeeded) {
    if (!succeeded)
      fail("cannot read {}: {}", path.string(), std::generic_category().message(errno));
  };
  const File file = open_file(path, "rb");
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

std::error_code overwrite_file(const std::filesystem::path& path,
                               std::span<const std::byte> bytes) {
  File file = open_file(path, "wb");
  if (file && (bytes.empty() || std::fwrite(bytes.data(), bytes.size(), 1, file.get()) == 1) &&
      std::fclose(file.release()) == 0)
    return {};
  return {errno, std::generic_category()};
}

std::error_code check_writable(const std::filesystem::path& path) {
  if (access(path.string().c_str(), W_OK) == 0) return {};
  return {errno, std::generic_category()};
}

std::string temporary_name(std::size_t number) {
  return fmt::format(".ingot-{}-{}", uv_os_getpid(), number);
}

ScratchFolder::ScratchFolder() {
  const std::string pattern = (std::filesystem::temp_directory_path() / "ingot-XXXXXX").string();
  uv_fs_t request{};
  const int error = uv_fs_mkdtemp(nullptr, &request, pattern.c_str(), nullptr);
  if (error == 0) path_ = request.path;
  uv_fs_req_cleanup(&request);
  if (error != 0) fail("cannot make {}: {}", pattern, uv_strerror(error));
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

}  // namespace ingot
