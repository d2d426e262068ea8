#pragma once

#include <filesystem>
#include <span>

#include "compiler/bytes.h"

namespace ingot::cli {

struct OutputFile {
  std::filesystem::path path;
  Bytes bytes;
};

// Writes each file beside its place, making folders as needed, and renames them only when all are
// written. So a failure, even a full disk, leaves existing files as they were.
void write_files(std::span<const OutputFile> files);

}  // namespace ingot::cli
