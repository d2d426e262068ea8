// Writes the result files of `ingot run`, for its options -o and --dump.
#pragma once

#include <filesystem>
#include <map>
#include <set>
#include <span>
#include <vector>

#include "tools/files/output_files.h"
#include "tools/report/dump.h"

namespace ingot::tools {

// Collects a command's result files, and then writes them all in place of those of an earlier run.
// A method throws, before any file has changed, if an input, a reference output or another of the
// user's files would be lost.
class RunOutputs {
 public:
  static constexpr std::string_view kTableName = "outputs.csv";

  // Registers files that the command reads, so that `write` refuses to replace or remove them.
  void protect(std::span<const std::filesystem::path> inputs);
  // Adds the file output_N.npy in `folder` for each of `outputs`.
  void add_set(const std::filesystem::path& folder, std::span<const Tensor> outputs);
  void add_table(const std::filesystem::path& path, std::string_view table);
  void add_drawing(const std::filesystem::path& path, Bytes png);
  void add_dump(const std::filesystem::path& folder, std::span<const Dumped> results);
  // Marks the leftover outputs of earlier runs in `folder` for removal by `write`. If `has_sets` is
  // true, it also covers the numbered subfolders. Call it after all results have been added.
  void clear_others(const std::filesystem::path& folder, bool has_sets);
  void write() const;

 private:
  void add(const std::filesystem::path& path, Bytes bytes);
  void clear_others_in_set(const std::filesystem::path& set);

  // The paths in `inputs_` and `places_` have their symbolic links resolved. `places_` maps the
  // path of each result to its index in `files_`.
  std::set<std::filesystem::path> inputs_;
  std::map<std::filesystem::path, std::size_t> places_;
  std::vector<OutputFile> files_;
  std::set<std::filesystem::path> stale_;
};

}  // namespace ingot::tools
