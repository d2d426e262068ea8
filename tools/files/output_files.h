#pragma once

#include <filesystem>
#include <span>

#include "compiler/bytes.h"

namespace ingot::tools {

struct OutputFile {
  std::filesystem::path path;
  Bytes bytes;
};

// Writes each file beside its place, making folders as needed, and renames them only when all are
// written. So a failure, even a full disk or an interrupt, leaves existing files as they were.
void write_files(std::span<const OutputFile> files);

// Throws if writing the first would replace the second.
void check_is_another_file(const std::filesystem::path& output, const std::filesystem::path& input,
                           std::string_view output_noun, std::string_view input_noun,
                           std::string_view flag);

}  // namespace ingot::tools
