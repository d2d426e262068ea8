// Implements safe replacement of files through temporary files, and the checks against overwriting
// a user's files.
#include "tools/files/output_files.h"

#include <ingot/crc32.h>

#include <algorithm>
#include <list>

#include "host/error.h"
#include "host/os/devices.h"
#include "host/os/file.h"
#include "host/os/held_signals.h"
#include "host/os/protection.h"
#include "tools/files/tensor_file.h"

namespace ingot::tools {
namespace {

namespace fs = std::filesystem;

void check(const OutputFile& file, std::error_code error) {
  require(!error, "cannot write {}: {}", file.path.string(), error.message());
}

void remove_if_empty(const fs::path& folder) {
  std::error_code is_not_empty;
  if (fs::is_directory(fs::symlink_status(folder, is_not_empty))) fs::remove(folder, is_not_empty);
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
    for (; !made_.empty(); made_.pop_back()) remove_if_empty(made_.back());
  }

  void make(const fs::path& folder, std::error_code& error) {
    fs::path so_far = folder.root_path();
    for (const fs::path& name : folder.relative_path()) {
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
    path_ = place_.parent_path() / temporary_name(number);
  }
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;
  ~Draft() {
    std::error_code is_gone;
    fs::remove(path_, is_gone);
  }

  void write() const {
    if (std::error_code ignored; fs::exists(place_, ignored)) {
      check(file_, check_writable(place_));  // A rename would replace even a read-only file.
      // Keep the new contents private to the owner until they get the old file's mode.
      check(file_, overwrite_file(path_, {}));
      fs::permissions(path_, fs::perms::owner_read | fs::perms::owner_write, ignored);
    }
    check(file_, overwrite_file(path_, file_.bytes));
    set_mark(path_, crc32(file_.bytes));
  }
  void move_into_place() const { check(file_, replace_file(path_, place_)); }

 private:
  const OutputFile& file_;
  fs::path place_;
  fs::path path_;
};

}  // namespace

void write_files(std::span<const OutputFile> files, std::span<const fs::path> stale) {
  std::vector<const OutputFile*> ordinary;
  for (const OutputFile& file : files) {
    if (is_special_file(file.path)) {
      // Write a pipe or a device directly; do not replace it.
      check(file, overwrite_file(file.path, file.bytes));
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
    remove_if_empty(path.parent_path());
  }
}

bool was_written_by_ingot(const fs::path& path) {
  const std::optional<std::uint32_t> mark = mark_of(path);
  return mark && crc32(read_file(path)) == *mark;
}

bool is_surely_foreign(const fs::path& path) {
  return can_have_mark(path) && !was_written_by_ingot(path);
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
