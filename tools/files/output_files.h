// Writes a command's output files so that neither a failure nor a mistyped path destroys an
// existing file.
#pragma once

#include <filesystem>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "host/bytes.h"

namespace ingot::tools {

struct OutputFile {
  std::filesystem::path path;
  Bytes bytes;
};

// Writes each file to a temporary file in its destination folder, creating folders as needed, and
// renames them into place only when all are written. A failure to write, even from a full disk or
// an interrupt, therefore leaves existing files unchanged. A replaced file keeps its mode, a
// symbolic link stays a link, and a file that the user may not write is refused. Once all files are
// in place, the `stale` files are removed.
void write_files(std::span<const OutputFile> files,
                 std::span<const std::filesystem::path> stale = {});

// Returns whether `write_files` wrote this file and it has not changed since. `write_files` marks a
// file with its CRC-32 (host/os/protection.h), so the result is false where there are no marks.
bool was_written_by_ingot(const std::filesystem::path& path);

// Returns whether this file is known not to be an unchanged output of `write_files`: its file
// system keeps marks, but the file has no valid one.
bool is_surely_foreign(const std::filesystem::path& path);

// Returns the contents of a regular file, or an empty string if `path` is missing or is not a
// regular file.
std::string existing_text(const std::filesystem::path& path);

// Throws if `output` and `input` are the same file. The message calls them by the two nouns, and
// `flag` is the option that names the output.
void check_is_another_file(const std::filesystem::path& output, const std::filesystem::path& input,
                           std::string_view output_noun, std::string_view input_noun,
                           std::string_view flag);

// Throws if `output` is an existing, non-empty file whose contents `is_of_kind` does not recognise
// as an output of this command. The message calls such an output `noun`, and its option `flag`.
void check_replaces_only(std::string_view noun, const std::filesystem::path& output,
                         std::string_view flag,
                         const std::function<bool(std::string_view text)>& is_of_kind);
// Throws if `output`, the file of the option --html, is an existing, non-empty file that is not an
// HTML page written by Ingot.
void check_replaces_only_a_page(const std::filesystem::path& output);

}  // namespace ingot::tools
