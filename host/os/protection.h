// Who may read a file, and the mark that tells who wrote it. Every system keeps these in its own
// way.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>

namespace ingot {

// Writes a new file, which at no moment anyone but its owner can read. Throws if the file exists,
// or if its file system cannot keep it private.
void write_private_file(const std::filesystem::path& path, std::span<const std::byte> bytes);

// Returns whether the file's mode lets other users read it. A file on Windows has no mode.
bool mode_lets_others_read(const std::filesystem::path& path);

// Renames `draft` to `place`. If that replaces a file, `draft` gets the owner and the permissions
// of that file, where the system allows it.
std::error_code replace_file(const std::filesystem::path& draft,
                             const std::filesystem::path& place);

// A mark is a number that is kept with a file and outside its contents: in an extended attribute,
// or on Windows in a named stream. Marking does nothing on a file system that has none.
void set_mark(const std::filesystem::path& path, std::uint32_t mark);
std::optional<std::uint32_t> mark_of(const std::filesystem::path& path);
bool can_have_mark(const std::filesystem::path& path);

}  // namespace ingot
