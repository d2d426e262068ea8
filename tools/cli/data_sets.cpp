// Finds the folders and files of data sets, and reads them as tensors for a plan.
#include "tools/cli/data_sets.h"

#include <algorithm>
#include <charconv>

#include "host/error.h"
#include "host/print.h"
#include "tools/device/device.h"
#include "tools/files/plan_file.h"
#include "tools/files/tensor_file.h"

namespace ingot::tools {
namespace {

namespace fs = std::filesystem;

std::string_view noun_of(Side side) { return side == Side::kInput ? "input" : "output"; }

std::vector<TensorInfo> ports_of(const Plan& plan, Side side) {
  std::vector<TensorInfo> ports(side == Side::kInput ? plan.input_count() : plan.output_count());
  for (std::size_t i = 0; i < ports.size(); ++i)
    ports[i] = side == Side::kInput ? plan.input(i) : plan.output(i);
  return ports;
}

// Reads one file for each of the plan's inputs or outputs. If the number of files is wrong, the
// error message starts with `source`, such as "-i names".
std::vector<Tensor> read_files(const Plan& plan, Side side, std::span<const fs::path> files,
                               const ImageOptions& images, std::string_view source) {
  const std::vector<TensorInfo> ports = ports_of(plan, side);
  if (files.size() != ports.size()) {
    std::string message = fmt::format("{} {}, but the plan has {}", source,
                                      count_of(files.size(), fmt::format("{} file", noun_of(side))),
                                      count_of(ports.size(), noun_of(side)));
    for (std::size_t i = 0; i < ports.size(); ++i) {
      message += fmt::format("\n  {} {} '{}': {}", noun_of(side), i, printable(ports[i].name),
                             describe(ports[i]));
    }
    throw Error(message);
  }
  std::vector<Tensor> tensors;
  tensors.reserve(ports.size());
  Notes notes;
  for (std::size_t i = 0; i < ports.size(); ++i) {
    tensors.push_back(side == Side::kInput ? read_input_file(files[i], plan, i, images, notes)
                                           : read_output_file(files[i], plan, i));
  }
  for (const std::string& text : notes) note(text);
  return tensors;
}

}  // namespace

std::optional<std::uint64_t> number_of_set(const fs::directory_entry& entry) {
  std::string name = entry.path().filename().string();
  if (constexpr std::string_view kOnnx = "test_data_set_"; name.starts_with(kOnnx))
    name.erase(0, kOnnx.size());
  const char* const end = name.data() + name.size();
  std::uint64_t number = 0;
  if (name.empty() || std::from_chars(name.data(), end, number).ptr != end || !entry.is_directory())
    return std::nullopt;
  return number;
}

std::vector<fs::path> find_sets(const fs::path& data) {
  std::vector<std::pair<std::uint64_t, fs::path>> numbered;
  std::error_code error;
  for (const fs::directory_entry& entry : fs::directory_iterator(data, error)) {
    if (const auto number = number_of_set(entry)) numbered.emplace_back(*number, entry.path());
  }
  require(!error, "cannot read {}: {}", data.string(), error.message());
  require(!numbered.empty(), "{} holds no sets; they are numbered folders, as in {}", data.string(),
          file_in_set(data / "0", Side::kInput, 0).string());
  std::ranges::sort(numbered);
  std::vector<fs::path> sets(numbered.size());
  std::ranges::transform(numbered, sets.begin(), [](const auto& set) { return set.second; });
  return sets;
}

fs::path file_in_set(const fs::path& set, Side side, std::size_t index) {
  return set / fmt::format("{}_{}.npy", noun_of(side), index);
}

std::vector<fs::path> files_in_set(const fs::path& set, Side side) {
  std::vector<fs::path> files;
  for (std::size_t index = 0; index == files.size(); ++index) {
    for (const char* extension : {".npy", ".pb", ".bin", ".raw", ".png", ".jpg", ".jpeg"}) {
      const fs::path file = file_in_set(set, side, index).replace_extension(extension);
      if (!fs::exists(file)) continue;
      if (files.size() > index)
        fail("{} and {} are both there; keep one", files.back().string(), file.string());
      files.push_back(file);
    }
  }
  return files;
}

std::vector<Tensor> read_set(const Plan& plan, Side side, const fs::path& set,
                             const ImageOptions& images) {
  const std::vector<fs::path> files = files_in_set(set, side);
  const bool is_short = files.size() < ports_of(plan, side).size();
  const fs::path odd_one = file_in_set(set, side, is_short ? files.size() : files.size() - 1);
  return read_files(
      plan, side, files, images,
      fmt::format("{} is {}: the set has", odd_one.string(), is_short ? "missing" : "not needed"));
}

std::vector<Tensor> read_inputs(const Plan& plan, std::span<const fs::path> files,
                                const ImageOptions& images) {
  return read_files(plan, Side::kInput, files, images, "-i names");
}

std::vector<Tensor> run_set(Device& device, const fs::path& set, std::span<const Tensor> inputs) {
  try {
    device.write_inputs(inputs);
    device.run();
  } catch (const Error& error) {
    fail("the run on {} failed: {}", set.string(), error.what());
  }
  return device.read_outputs();
}

}  // namespace ingot::tools
