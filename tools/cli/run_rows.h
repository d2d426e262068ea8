// Runs a plan on the rows of a CSV table, for `ingot run`.
#pragma once

#include <filesystem>

#include "tools/device/device.h"
#include "tools/files/csv.h"

namespace ingot::tools {

bool is_table(const std::filesystem::path& file);

// Runs the plan on the rows of the CSV file `file`, in batches the size of the inputs' first axis.
// Returns CSV text with one row of outputs for each input row. `resets` and `streams` are the
// options --reset and --stream.
std::string run_rows(Device& device, const Plan& plan, const std::filesystem::path& file,
                     const CsvOptions& options, bool resets, bool streams);

}  // namespace ingot::tools
