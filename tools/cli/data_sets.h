// Reads data sets. A set is a numbered folder that holds the inputs, and possibly the expected
// outputs, of one run: DIR/K/input_N.npy and DIR/K/output_N.npy.
#pragma once

#include <ingot/plan.h>

#include <filesystem>
#include <span>
#include <vector>

#include "tools/files/image.h"

namespace ingot::tools {

class Device;

enum class Side : std::uint8_t { kInput, kOutput };

// Returns the number K if `entry` is a folder named K or test_data_set_K, and otherwise nothing.
std::optional<std::uint64_t> number_of_set(const std::filesystem::directory_entry& entry);
// Returns the numbered folders in `data`, in numeric order. Throws if there are none.
std::vector<std::filesystem::path> find_sets(const std::filesystem::path& data);

// Returns the path of input_N.npy or output_N.npy in the folder `set`, where N is `index`.
std::filesystem::path file_in_set(const std::filesystem::path& set, Side side, std::size_t index);
// Returns the existing input or output files in the folder `set`, of any supported format. It
// starts at number 0 and stops at the first missing number.
std::vector<std::filesystem::path> files_in_set(const std::filesystem::path& set, Side side);

// `read_set` reads the inputs or outputs in the folder `set`, and `read_inputs` reads the given
// `files`. Both throw unless there is exactly one suitable file for each of the plan's inputs or
// outputs, and both print a note for any conversion.
std::vector<Tensor> read_set(const Plan& plan, Side side, const std::filesystem::path& set,
                             const ImageOptions& images = {});
std::vector<Tensor> read_inputs(const Plan& plan, std::span<const std::filesystem::path> files,
                                const ImageOptions& images);

// Runs the plan on `inputs`, and returns its outputs. If the run fails, the error names `set`.
std::vector<Tensor> run_set(Device& device, const std::filesystem::path& set,
                            std::span<const Tensor> inputs);

}  // namespace ingot::tools
