// Opens and reads files, and makes temporary folders.
#pragma once

#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <optional>

#include "host/bytes.h"

namespace ingot {

using File = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

// As `fopen`. If the result is null, `errno` gives the cause.
File open_file(const std::filesystem::path& path, const char* mode);

// As `fseek`, for files of any size. Returns the new position, or nothing if `file` cannot seek.
std::optional<std::int64_t> seek(std::FILE* file, std::int64_t offset, int origin);

// Returns the contents of the file at `path`. If the file cannot be read or is larger than 2 GiB,
// throws an `Error` that names the file and the cause.
Bytes read_file(const std::filesystem::path& path);

// Replaces the contents of the file at `path`, in place.
std::error_code overwrite_file(const std::filesystem::path& path, std::span<const std::byte> bytes);

// Returns why this user may not write the file at `path`, or no error.
std::error_code check_writable(const std::filesystem::path& path);

// Returns a name that no other running process gets for the same `number`.
std::string temporary_name(std::size_t number);

// A new folder for temporary files, which the destructor removes with its contents.
class ScratchFolder {
 public:
  ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder();

  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

}  // namespace ingot
