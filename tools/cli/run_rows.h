// Runs a plan on the rows of a CSV table, for `ingot run`.
#pragma once

#include <filesystem>

#include "tools/device/device.h"
#include "tools/files/csv.h"

namespace ingot::tools {

bool is_table(const std::filesystem::path& file);

// Reads a table for a plan that takes `batch` rows in a run, and prints its notes. Each field has
// the type of its input.
CsvTable read_table(const Plan& plan, std::size_t batch, const std::filesystem::path& path,
                    const CsvOptions& options);

// Returns the line that names the outputs' columns, where a run gives `batch` rows.
std::string header_of(const Plan& plan, std::size_t batch);
// Formats each element of an output as a CSV cell. Class labels are written as their names, and
// quantised values are dequantised.
std::vector<std::string> cells_of(const Plan& plan, std::size_t output, const Tensor& tensor);

// Runs the plan on the rows of the CSV file `file`, in batches the size of the inputs' first axis.
// Returns CSV text with one row of outputs for each input row. `resets` and `streams` are the
// options --reset and --stream.
std::string run_rows(Device& device, const Plan& plan, const std::filesystem::path& file,
                     const CsvOptions& options, bool resets, bool streams);

}  // namespace ingot::tools
