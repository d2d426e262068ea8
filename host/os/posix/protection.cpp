// Protects files with modes, and marks them with an extended attribute.
#include "host/os/protection.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#if __has_include(<sys/xattr.h>)
#include <sys/xattr.h>
#else
// Zig's headers for macOS lack that one.
extern "C" ssize_t getxattr(const char* path, const char* name, void* value, size_t size,
                            u_int32_t position, int options);
extern "C" int setxattr(const char* path, const char* name, const void* value, size_t size,
                        u_int32_t position, int options);
#endif

#include <cerrno>
#include <cstring>
#include <tuple>

#include "host/error.h"
#include "host/os/file.h"

namespace ingot {
namespace {

constexpr const char* kMarkAttribute = "user.ingot.crc32";

// Returns why `bytes` could not be written to the empty `file`, or null.
const char* write_privately(std::FILE* file, std::span<const std::byte> bytes) {
  struct stat status{};
  if (file == nullptr || fstat(fileno(file), &status) != 0) return std::strerror(errno);
  if ((status.st_mode & (S_IRWXG | S_IRWXO)) != 0)
    return "its file system would let other users read it";
  const bool is_written = std::fwrite(bytes.data(), 1, bytes.size(), file) == bytes.size() &&
                          std::fflush(file) == 0 && fsync(fileno(file)) == 0;
  return is_written ? nullptr : std::strerror(errno);
}

#ifdef __APPLE__
constexpr int kNoSuchAttribute = ENOATTR;
ssize_t get_mark(const char* path, void* mark, std::size_t size) {
  return getxattr(path, kMarkAttribute, mark, size, 0, 0);
}
void put_mark(const char* path, const void* mark, std::size_t size) {
  setxattr(path, kMarkAttribute, mark, size, 0, 0);
}
#else
constexpr int kNoSuchAttribute = ENODATA;
ssize_t get_mark(const char* path, void* mark, std::size_t size) {
  return getxattr(path, kMarkAttribute, mark, size);
}
void put_mark(const char* path, const void* mark, std::size_t size) {
  setxattr(path, kMarkAttribute, mark, size, 0);
}
#endif

}  // namespace

void write_private_file(const std::filesystem::path& path, std::span<const std::byte> bytes) {
  const int descriptor =
      open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
  if (descriptor < 0) fail("cannot write {}: {}", path.string(), std::strerror(errno));
  const char* fault = write_privately(File(fdopen(descriptor, "wb"), std::fclose).get(), bytes);
  if (fault == nullptr) return;
  unlink(path.c_str());
  fail("cannot write {}: {}", path.string(), fault);
}

bool mode_lets_others_read(const std::filesystem::path& path) {
  struct stat status{};
  return stat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode) &&
         (status.st_mode & (S_IRGRP | S_IROTH)) != 0;
}

std::error_code replace_file(const std::filesystem::path& draft,
                             const std::filesystem::path& place) {
  if (struct stat old{}; stat(place.c_str(), &old) == 0) {
    // Failures are ignored here: only root can change an owner, and FAT has no owners or modes.
    std::ignore = chown(draft.c_str(), static_cast<uid_t>(-1), old.st_gid);
    std::ignore = chown(draft.c_str(), old.st_uid, static_cast<gid_t>(-1));
    chmod(draft.c_str(), old.st_mode & (S_IRWXU | S_IRWXG | S_IRWXO));
  }
  std::error_code error;
  std::filesystem::rename(draft, place, error);
  return error;
}

void set_mark(const std::filesystem::path& path, std::uint32_t mark) {
  put_mark(path.c_str(), &mark, sizeof mark);
}

std::optional<std::uint32_t> mark_of(const std::filesystem::path& path) {
  std::uint32_t mark = 0;
  if (get_mark(path.c_str(), &mark, sizeof mark) != sizeof mark) return std::nullopt;
  return mark;
}

bool can_have_mark(const std::filesystem::path& path) {
  return get_mark(path.c_str(), nullptr, 0) >= 0 || errno == kNoSuchAttribute;
}

}  // namespace ingot
