// A plan's inputs and outputs as files: DIR/K/input_N.npy and DIR/K/output_N.npy.
#pragma once

#include <ingot/plan.h>

#include <filesystem>
#include <span>
#include <vector>

#include "tools/files/image.h"

namespace ingot::tools {

class Device;

enum class Side : std::uint8_t { kInput, kOutput };

// The K of a folder that is named K or test_data_set_K.
std::optional<std::uint64_t> number_of_set(const std::filesystem::directory_entry& entry);
// The numbered folders of `data`, in numeric order. There is at least one.
std::vector<std::filesystem::path> find_sets(const std::filesystem::path& data);

// The .npy file that is written there.
std::filesystem::path file_in_set(const std::filesystem::path& set, Side side, std::size_t index);
// Those that exist, of any kind, from number 0 to the first gap.
std::vector<std::filesystem::path> files_in_set(const std::filesystem::path& set, Side side);

// These throw unless there is one file for each of the plan's inputs or outputs that suits it. They
// print the notes on any conversion.
std::vector<Tensor> read_set(const Plan& plan, Side side, const std::filesystem::path& set,
                             const ImageOptions& images = {});
std::vector<Tensor> read_inputs(const Plan& plan, std::span<const std::filesystem::path> files,
                                const ImageOptions& images);

// The outputs for a set's inputs. A failure names the set.
std::vector<Tensor> run_set(Device& device, const std::filesystem::path& set,
                            std::span<const Tensor> inputs);

}  // namespace ingot::tools
