// Reads a sound file as one channel of samples.
#pragma once

#include <filesystem>
#include <optional>

#include "tools/files/convert.h"

namespace ingot::tools {

struct Sound {
  std::vector<float> samples;  // Full scale is -1 to 1.
  std::int64_t rate = 0;
};

// Returns whether the file's extension is that of a sound format.
bool is_sound(const std::filesystem::path& file);

// Reads a file, averages its channels, and resamples it to `rate` if that is given. Each conversion
// adds a note.
Sound read_sound(const std::filesystem::path& file, std::optional<std::int64_t> rate, Notes& notes);

}  // namespace ingot::tools
