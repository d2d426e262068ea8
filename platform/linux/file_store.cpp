// Implements `FileStore`, which replaces a plan file atomically by renaming.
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

#include "base/copy_bytes.h"
#include "format/header.h"
#include "runtime/verify.h"

namespace ingot {
namespace {

Status fault() { return {.code = Code::kStoreFault, .value = errno}; }

using Path = std::array<char, PATH_MAX + sizeof ".old.new">;

// Returns `path` followed by `suffix`. A result that has to be truncated is still longer than
// PATH_MAX, so system calls reject it instead of using the wrong file.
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

  // Takes an exclusive lock on the file, and waits if another process holds the lock.
  bool lock() const { return descriptor_ >= 0 && flock(descriptor_, LOCK_EX) == 0; }
  // Gives this file the same permissions as the file at `path`, if that file exists.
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

// Returns `path` with all symbolic links resolved, or unchanged if it cannot be resolved.
Path resolved(const char* path) {
  Path result{};
  return realpath(path, result.data()) != nullptr ? result : with_suffix(path, "");
}

// Returns the plan in `file`. Of the bytes that follow the plan's end, that includes only a trailer
// which `key` has verified. The result is empty if the file does not hold an intact plan, or if
// there is a key which has not signed it.
std::span<const std::byte> plan_in(const Mapping& file, const PublicKey* key) {
  if (key != nullptr) {
    const Result<SignedPlan> checked = key->check(file.bytes());
    return checked ? checked->bytes : std::span<const std::byte>();
  }
  if (!verify_container(file.bytes())) return {};
  return file.bytes().first(read_header(file.bytes().data()).plan_bytes);
}

// Maps `file` if it holds an intact plan that differs from the plan at `path`. Otherwise returns an
// empty mapping.
Mapping map_other_plan(const Path& file, const Path& path, const PublicKey* key) {
  Mapping other = Mapping::of_file(file.data());
  const std::span<const std::byte> plan = plan_in(other, key);
  if (plan.empty() || std::ranges::equal(plan, plan_in(Mapping::of_file(path.data()), key)))
    return {};
  return other;
}

// The paths of a store's files: the current plan at `path`, and its temporary and backup files.
struct Files {
  explicit Files(const char* name) : path(resolved(name)) {}

  Path fresh() const { return with_suffix(path.data(), ".new"); }
  Path old() const { return with_suffix(path.data(), ".old"); }
  Path next_old() const { return with_suffix(path.data(), ".old.new"); }

  Path path;
};

// Writes `plan` to the file `name`, and gives that file the permissions of the current plan's file.
bool write_plan(const Files& files, const Path& name, std::span<const std::byte> plan) {
  const File file(name.data(), O_WRONLY | O_CREAT | O_TRUNC);
  return file.take_mode_of(files.path.data()) && file.write_all(plan);
}

// Saves the current plan as PATH.old.new. It makes a hard link if possible, and otherwise writes a
// copy of `plan`, because some file systems, such as FAT, have no hard links.
bool keep_as_next_old(const Files& files, std::span<const std::byte> plan) {
  return link(files.path.data(), files.next_old().data()) == 0 ||
         write_plan(files, files.next_old(), plan);
}

// Performs the last step of a commit: renames PATH.old.new to PATH.old if PATH has been replaced,
// and otherwise deletes it. Every commit and rollback also starts with this step, in case an
// earlier commit was interrupted.
bool settle(const Files& files, const PublicKey* key) {
  const Path next_old = files.next_old();
  if (!map_other_plan(next_old, files.path, key).bytes().empty() &&
      rename(next_old.data(), files.old().data()) != 0)
    return false;
  unlink(next_old.data());
  return true;
}

File folder_of(const char* path) {
  return {dirname(with_suffix(path, "").data()), O_RDONLY | O_DIRECTORY};
}

}  // namespace

FileStore::FileStore(const char* path, const PublicKey* key) : PlanStore(key), path_(path) {
  if (path != nullptr) remap(path);
}

bool FileStore::prepare(std::size_t plan_bytes) {
  incoming_ = Mapping::of_zeros(plan_bytes);
  return !incoming_.bytes().empty();
}

bool FileStore::append(std::size_t offset, std::span<const std::byte> bytes, bool /*is_last*/) {
  copy_bytes(bytes, incoming_.bytes().subspan(offset).data());
  return true;
}

std::span<const std::byte> FileStore::previous() const {
  if (path_ != nullptr && previous_.bytes().empty()) {
    const Files files(path_);
    previous_ = map_other_plan(files.next_old(), files.path, key());
    if (previous_.bytes().empty()) previous_ = map_other_plan(files.old(), files.path, key());
    if (!check(previous_.bytes())) previous_ = {};
  }
  return previous_.bytes();
}

Status FileStore::make_current(std::span<const std::byte> plan) {
  if (path_ == nullptr) return {.code = Code::kStoreHasNoFile};
  const Files files(path_);
  const File folder = folder_of(files.path.data());
  if (!folder.lock() || !settle(files, key())) return fault();
  if (const Status status = check_against(files.path.data(), plan); !status) return status;
  // Map the file again, because another process may have replaced it since `current_` was mapped.
  const Mapping file = Mapping::of_file(files.path.data());
  const std::span<const std::byte> replaced = plan_in(file, key());
  if (!std::ranges::equal(plan, replaced)) {
    const Path fresh = files.fresh();
    if (!write_plan(files, fresh, plan) ||
        (!replaced.empty() && !keep_as_next_old(files, replaced)) ||
        rename(fresh.data(), files.path.data()) != 0) {
      const Status status = fault();
      unlink(fresh.data());
      unlink(files.next_old().data());
      return status;
    }
  }
  remap(files.path.data());
  return settle(files, key()) && folder.sync() ? Status{} : fault();
}

Status FileStore::restore_previous() {
  if (path_ == nullptr) return {.code = Code::kStoreHasNoFile};
  const Files files(path_);
  const File folder = folder_of(files.path.data());
  if (!folder.lock() || !settle(files, key())) return fault();
  const Path old = files.old();
  const Mapping earlier = map_other_plan(old, files.path, key());
  if (earlier.bytes().empty()) return {.code = Code::kNoPreviousPlan};
  if (const Status status = check_against(files.path.data(), earlier.bytes()); !status)
    return status;
  if (rename(old.data(), files.path.data()) != 0) return fault();
  remap(files.path.data());
  return folder.sync() ? Status{} : fault();
}

// Checks `plan` against the counter of the plan that is now at `path`. Another process may have
// raised it since this store last looked.
Status FileStore::check_against(const char* path, std::span<const std::byte> plan) {
  if (key() == nullptr) return {};
  if (const Result<SignedPlan> stored = check(Mapping::of_file(path).bytes()))
    raise_least_counter(stored->counter);
  return check(plan).error();
}

void FileStore::remap(const char* path) {
  current_ = Mapping::of_file(path);
  const Result<SignedPlan> checked = check(current_.bytes());
  current_bytes_ = checked ? checked->bytes.size() : 0;
  if (checked) raise_least_counter(checked->counter);
  set_refusal(current_.bytes().empty() ? Code::kOk : checked.error().code);
  previous_ = {};
}

}  // namespace ingot
