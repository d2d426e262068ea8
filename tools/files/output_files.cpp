// Implements safe replacement of files through temporary files, and the checks against overwriting
// a user's files.
#include "tools/files/output_files.h"

#include <ingot/crc32.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <list>
#include <tuple>

#include "host/error.h"
#include "host/os/file.h"
#include "host/os/held_signals.h"
#include "tools/files/tensor_file.h"

namespace ingot::tools {
namespace {

namespace fs = std::filesystem;

// The extended attribute that marks a file as written by Ingot. It holds the contents' CRC-32.
constexpr const char* kMarkAttribute = "user.ingot.crc32";

void check(const OutputFile& file, std::error_code error) {
  require(!error, "cannot write {}: {}", file.path.string(), error.message());
}

void write_to(const fs::path& path, const OutputFile& file) {
  std::FILE* stream = std::fopen(path.c_str(), "wb");
  const bool written = stream != nullptr && std::fwrite(file.bytes.data(), 1, file.bytes.size(),
                                                        stream) == file.bytes.size();
  const bool closed = stream != nullptr && std::fclose(stream) == 0;
  if (!written || !closed) check(file, {errno, std::generic_category()});
}

// Returns the path that a write to `file.path` would reach, following symbolic links. The target of
// a link need not exist yet.
fs::path behind_links(const OutputFile& file) {
  std::error_code error;
  // A loop of symbolic links sets `error` here, so the loop below always ends.
  fs::path place = fs::weakly_canonical(fs::absolute(file.path), error);
  for (std::error_code is_missing; !error && fs::is_symlink(place, is_missing);)
    place = fs::weakly_canonical(place.parent_path() / fs::read_symlink(place), error);
  check(file, error);
  return place;
}

// Creates folders, and on destruction removes those that it created and that are still empty.
class NewFolders {
 public:
  NewFolders() = default;
  NewFolders(const NewFolders&) = delete;
  NewFolders& operator=(const NewFolders&) = delete;
  ~NewFolders() {
    for (; !made_.empty(); made_.pop_back()) rmdir(made_.back().c_str());
  }

  void make(const fs::path& folder, std::error_code& error) {
    fs::path so_far;
    for (const fs::path& name : folder) {
      so_far /= name;
      if (!error && fs::create_directory(so_far, error)) made_.push_back(so_far);
    }
  }

 private:
  std::vector<fs::path> made_;
};

// A temporary file beside the destination of an `OutputFile`. The destructor deletes it unless
// `move_into_place` has renamed it to the destination.
class Draft {
 public:
  Draft(const OutputFile& file, std::size_t number, NewFolders& folders) : file_(file) {
    require(file.path.has_filename(), "cannot write {}: it names a folder", file.path.string());
    place_ = behind_links(file);
    std::error_code error;
    folders.make(place_.parent_path(), error);
    check(file, error);
    path_ = place_.parent_path() / fmt::format(".ingot-{}-{}", getpid(), number);
  }
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;
  ~Draft() { unlink(path_.c_str()); }

  void write() const {
    struct stat old{};
    const bool replaces = stat(place_.c_str(), &old) == 0;
    if (replaces) {
      // Check for write permission, since a rename would replace even a read-only file.
      check_call(access(place_.c_str(), W_OK));
      // Keep the new contents private to the owner until they get the old file's mode below.
      write_to(path_, {file_.path, {}});
      chmod(path_.c_str(), S_IRUSR | S_IWUSR);
    }
    write_to(path_, file_);
    const std::uint32_t checksum = crc32(file_.bytes);
    setxattr(path_.c_str(), kMarkAttribute, &checksum, sizeof checksum, 0);
    if (!replaces) return;
    // Failures are ignored here: only root can change an owner, and FAT has no owners or modes.
    std::ignore = chown(path_.c_str(), static_cast<uid_t>(-1), old.st_gid);
    std::ignore = chown(path_.c_str(), old.st_uid, static_cast<gid_t>(-1));
    chmod(path_.c_str(), old.st_mode & (S_IRWXU | S_IRWXG | S_IRWXO));
  }
  void move_into_place() const {
    std::error_code error;
    fs::rename(path_, place_, error);
    check(file_, error);
  }

 private:
  void check_call(int result) const {
    if (result != 0) check(file_, {errno, std::generic_category()});
  }

  const OutputFile& file_;
  fs::path place_;
  fs::path path_;
};

}  // namespace

void write_files(std::span<const OutputFile> files, std::span<const fs::path> stale) {
  std::vector<const OutputFile*> ordinary;
  for (const OutputFile& file : files) {
    std::error_code ignored;
    const fs::file_status status = fs::status(file.path, ignored);
    if (fs::exists(status) && !fs::is_regular_file(status)) {
      write_to(file.path, file);  // Write a pipe or a device directly; do not replace it.
    } else {
      ordinary.push_back(&file);
    }
  }
  const HeldSignals held;
  NewFolders folders;
  std::list<Draft> drafts;
  for (const OutputFile* file : ordinary) {
    drafts.emplace_back(*file, drafts.size(), folders).write();
    require(!HeldSignals::one_has_come(), "interrupted, so nothing was written");
  }
  for (const Draft& draft : drafts) draft.move_into_place();
  for (const fs::path& path : stale) {
    std::error_code error;
    fs::remove(path, error);
    require(!error, "cannot remove {}, which is out of date: {}", path.string(), error.message());
    rmdir(path.parent_path().c_str());  // This succeeds only if the folder is now empty.
  }
}

bool was_written_by_ingot(const fs::path& path) {
  std::uint32_t checksum = 0;
  return getxattr(path.c_str(), kMarkAttribute, &checksum, sizeof checksum) == sizeof checksum &&
         crc32(read_file(path)) == checksum;
}

bool is_surely_foreign(const fs::path& path) {
  const bool could_have_mark =
      getxattr(path.c_str(), kMarkAttribute, nullptr, 0) >= 0 || errno == ENODATA;
  return could_have_mark && !was_written_by_ingot(path);
}

std::string existing_text(const fs::path& path) {
  std::error_code ignored;
  if (!fs::is_regular_file(path, ignored)) return {};
  const Bytes bytes = read_file(path);
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

void check_is_another_file(const fs::path& output, const fs::path& input,
                           std::string_view output_noun, std::string_view input_noun,
                           std::string_view flag) {
  std::error_code either_is_missing;
  require(!fs::equivalent(output, input, either_is_missing),
          "the {} would replace the {} {}; give {} another name", output_noun, input_noun,
          input.string(), flag);
}

void check_replaces_only(std::string_view noun, const fs::path& output, std::string_view flag,
                         const std::function<bool(std::string_view text)>& is_of_kind) {
  const std::string text = existing_text(output);
  require(text.empty() || is_of_kind(text),
          "cannot write {}: it holds something that is no {} of Ingot's; give {} another name, or "
          "delete the file first",
          output.string(), noun, flag);
}

void check_replaces_only_a_page(const fs::path& output) {
  check_replaces_only("page", output, "--html", [](std::string_view text) {
    return text.starts_with("<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n") &&
           (text.find("<script>const map = {rows: ") != std::string_view::npos ||
            text.find("max-width: 76em; color: #222;") != std::string_view::npos);
  });
}

}  // namespace ingot::tools
