// Writes a command's files so that a failure or a slip of the hand loses nothing.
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

// Writes each file beside its place, making folders as needed, and renames them only when all are
// written. So a failure, even a full disk or an interrupt, leaves existing files as they were. A
// file that is replaced keeps its mode, a symbolic link stays a link, and a file that the user may
// not write is refused. Once all are in place, the `stale` files are removed.
void write_files(std::span<const OutputFile> files,
                 std::span<const std::filesystem::path> stale = {});

// Whether `write_files` made this file, and it has not changed since. The mark is an extended
// attribute, so an ordinary copy lacks it, and so does any file where the file system has none.
bool was_written_by_ingot(const std::filesystem::path& path);

// Whether this file lacks that mark although its file system could hold one.
bool is_surely_foreign(const std::filesystem::path& path);

// The contents of a regular file. Anything else, and a missing file, gives an empty text.
std::string existing_text(const std::filesystem::path& path);

// Throws if writing the first would replace the second.
void check_is_another_file(const std::filesystem::path& output, const std::filesystem::path& input,
                           std::string_view output_noun, std::string_view input_noun,
                           std::string_view flag);

// Throws if `output` exists, and is neither empty nor of the kind that the command writes.
void check_replaces_only(std::string_view noun, const std::filesystem::path& output,
                         std::string_view flag,
                         const std::function<bool(std::string_view text)>& is_of_kind);
// The same for the option --html.
void check_replaces_only_a_page(const std::filesystem::path& output);

}  // namespace ingot::tools
