#include "tools/cli/output_files.h"

#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <list>

#include "compiler/error.h"

namespace ingot::cli {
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

// A file that is removed again unless it is moved into its place.
class Draft {
 public:
  explicit Draft(const OutputFile& file) : file_(file) {
    require(file.path.has_filename(), "cannot write {}: it names a folder", file.path.string());
    std::error_code error;
    place_ = fs::weakly_canonical(fs::absolute(file.path), error);  // A link stays a link.
    check(file, error);
    fs::create_directories(place_.parent_path(), error);
    check(file, error);
    path_ = place_.parent_path() / fmt::format(".{}.{}", place_.filename().string(), getpid());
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
  std::list<Draft> drafts;
  for (const OutputFile& file : files) {
    std::error_code ignored;
    const fs::file_status status = fs::status(file.path, ignored);
    if (fs::exists(status) && !fs::is_regular_file(status)) {
      write_to(file.path, file);  // A pipe or a device must not be replaced.
    } else {
      drafts.emplace_back(file).write();
    }
  }
  for (const Draft& draft : drafts) draft.move_into_place();
}

}  // namespace ingot::cli
