#pragma once

#include <filesystem>

#include "tools/device/device.h"
#include "tools/files/csv.h"

namespace ingot::tools {

bool is_table(const std::filesystem::path& file);

// Runs the plan on a CSV file's rows, as many at a time as its inputs' first axis has, and returns
// a CSV file with a row of outputs for each. `resets` and `streams` are --reset and --stream.
std::string run_rows(Device& device, const Plan& plan, const std::filesystem::path& file,
                     const CsvOptions& options, bool resets, bool streams);

}  // namespace ingot::tools
