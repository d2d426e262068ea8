#include "tools/files/output_files.h"

#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <list>

#include "compiler/error.h"
#include "tools/files/held_signals.h"

namespace ingot::tools {
namespace {

namespace fs = std::filesystem;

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

// Folders that are removed again if they stay empty.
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

// A file that is removed again unless it is moved into its place.
class Draft {
 public:
  Draft(const OutputFile& file, std::size_t number, NewFolders& folders) : file_(file) {
    require(file.path.has_filename(), "cannot write {}: it names a folder", file.path.string());
    std::error_code error;
    place_ = fs::weakly_canonical(fs::absolute(file.path), error);  // A link stays a link.
    check(file, error);
    folders.make(place_.parent_path(), error);
    check(file, error);
    path_ = place_.parent_path() / fmt::format(".ingot-{}-{}", getpid(), number);
  }
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;
  ~Draft() { unlink(path_.c_str()); }

  void write() const { write_to(path_, file_); }
  void move_into_place() const {
    std::error_code error;
    fs::rename(path_, place_, error);
    check(file_, error);
  }

 private:
  const OutputFile& file_;
  fs::path place_;
  fs::path path_;
};

}  // namespace

void write_files(std::span<const OutputFile> files) {
  std::vector<const OutputFile*> ordinary;
  for (const OutputFile& file : files) {
    std::error_code ignored;
    const fs::file_status status = fs::status(file.path, ignored);
    if (fs::exists(status) && !fs::is_regular_file(status)) {
      write_to(file.path, file);  // A pipe or a device must not be replaced.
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
}

void check_is_another_file(const fs::path& output, const fs::path& input,
                           std::string_view output_noun, std::string_view input_noun,
                           std::string_view flag) {
  std::error_code either_is_missing;
  require(!fs::equivalent(output, input, either_is_missing),
          "the {} would replace the {} {}; give {} another name", output_noun, input_noun,
          input.string(), flag);
}

}  // namespace ingot::tools
