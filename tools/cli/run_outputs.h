// Writes the folders of `ingot run`: -o and --dump.
#pragma once

#include <filesystem>
#include <map>
#include <set>
#include <span>
#include <vector>

#include "tools/files/output_files.h"
#include "tools/report/dump.h"

namespace ingot::tools {

// Gathers a command's results, and writes them in place of those of an earlier run. Each function
// throws if an input, a reference or another file of the user's would be lost, and then no file
// has changed.
class RunOutputs {
 public:
  static constexpr std::string_view kTableName = "outputs.csv";

  // Names files that the command reads.
  void protect(std::span<const std::filesystem::path> inputs);
  // Adds `folder`/output_N.npy.
  void add_set(const std::filesystem::path& folder, std::span<const Tensor> outputs);
  void add_table(const std::filesystem::path& path, std::string_view table);
  void add_dump(const std::filesystem::path& folder, std::span<const Dumped> results);
  // Has the outputs of earlier runs removed from `folder`, and with `has_sets` from its sets too.
  // Call it after everything is added.
  void clear_others(const std::filesystem::path& folder, bool has_sets);
  void write() const;

 private:
  void add(const std::filesystem::path& path, Bytes bytes);
  void clear_others_in_set(const std::filesystem::path& set);

  // These two hold paths with their links resolved. The second gives positions in `files_`.
  std::set<std::filesystem::path> inputs_;
  std::map<std::filesystem::path, std::size_t> places_;
  std::vector<OutputFile> files_;
  std::set<std::filesystem::path> stale_;
};

}  // namespace ingot::tools
