#include <fcntl.h>
#include <ingot/file_store.h>
#include <libgen.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <climits>
#include <cstdio>
#include <cstdlib>

#include "runtime/copy_bytes.h"
#include "runtime/verify.h"

namespace ingot {
namespace {

Status fault() { return {.code = Code::kStoreFault, .value = errno}; }

using Path = std::array<char, PATH_MAX + sizeof ".new">;

// A path that is too long stays so, and the system refuses it.
Path with_suffix(const char* path, std::string_view suffix) {
  Path result{};
  TextBuffer text({result.data(), result.size() - 1});
  text << path << suffix;
  return result;
}

class File {
 public:
  File(const char* path, int flags) : descriptor_(open(path, flags | O_CLOEXEC, 0666)) {}
  File(const File&) = delete;
  File& operator=(const File&) = delete;
  ~File() {
    if (descriptor_ >= 0) close(descriptor_);
  }

  // Waits for any other program that holds it.
  bool lock() const { return descriptor_ >= 0 && flock(descriptor_, LOCK_EX) == 0; }
  // Takes the permissions of that file, if there is one.
  bool take_mode_of(const char* path) const {
    struct stat other{};
    return descriptor_ >= 0 &&
           (stat(path, &other) != 0 || fchmod(descriptor_, other.st_mode & 0777) == 0);
  }
  bool sync() const { return descriptor_ >= 0 && fsync(descriptor_) == 0; }
  bool write_all(std::span<const std::byte> bytes) const {
    while (descriptor_ >= 0 && !bytes.empty()) {
      const ssize_t count = TEMP_FAILURE_RETRY(write(descriptor_, bytes.data(), bytes.size()));
      if (count <= 0) return false;
      bytes = bytes.subspan(static_cast<std::size_t>(count));
    }
    return sync();
  }

 private:
  int descriptor_;
};

// The file behind any symbolic links.
Path resolved(const char* path) {
  Path result{};
  return realpath(path, result.data()) != nullptr ? result : with_suffix(path, "");
}

bool holds_intact_plan(const Path& path) {
  return static_cast<bool>(verify_container(Mapping::of_file(path.data()).bytes()));
}

File folder_of(const char* path) {
  return {dirname(with_suffix(path, "").data()), O_RDONLY | O_DIRECTORY};
}

}  // namespace

FileStore::FileStore(const char* path) : path_(path) {
  if (path != nullptr) current_ = Mapping::of_file(path);
}

bool FileStore::prepare(std::size_t plan_bytes) {
  incoming_ = Mapping::of_zeros(plan_bytes);
  return !incoming_.bytes().empty();
}

bool FileStore::append(std::size_t offset, std::span<const std::byte> bytes, bool /*is_last*/) {
  copy_bytes(bytes, incoming_.bytes().subspan(offset).data());
  return true;
}

Status FileStore::make_current(std::span<const std::byte> plan) {
  if (path_ == nullptr) return {.code = Code::kStoreHasNoFile};
  const Path path = resolved(path_);
  const Path fresh = with_suffix(path.data(), ".new");
  const Path old = with_suffix(path.data(), ".old");
  const File folder = folder_of(path.data());
  if (!folder.lock()) return fault();
  const File file(fresh.data(), O_WRONLY | O_CREAT | O_TRUNC);
  Status status = file.take_mode_of(path.data()) && file.write_all(plan) ? Status{} : fault();
  if (status && holds_intact_plan(path)) {
    unlink(old.data());
    // On a file system with no links there is just nothing to roll back to.
    [[maybe_unused]] const int linked = link(path.data(), old.data());
  }
  if (status) status = replace(path.data(), fresh.data());
  if (!status) unlink(fresh.data());
  return status;
}

Status FileStore::restore_previous() {
  if (path_ == nullptr) return {.code = Code::kStoreHasNoFile};
  const Path path = resolved(path_);
  const Path old = with_suffix(path.data(), ".old");
  const File folder = folder_of(path.data());
  if (!folder.lock()) return fault();
  return holds_intact_plan(old) ? replace(path.data(), old.data())
                                : Status{.code = Code::kNoPreviousPlan};
}

Status FileStore::replace(const char* path, const char* replacement) {
  if (rename(replacement, path) != 0) return fault();
  current_ = Mapping::of_file(path);
  return folder_of(path).sync() ? Status{} : fault();
}

}  // namespace ingot
