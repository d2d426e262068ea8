// Decides which existing files the results of `ingot run` may replace or remove.
#include "tools/cli/run_outputs.h"

#include <algorithm>

#include "host/error.h"
#include "host/print.h"
#include "tools/cli/data_sets.h"
#include "tools/files/npy.h"
#include "tools/files/tensor_file.h"
#include "tools/report/json.h"

namespace ingot::tools {
namespace {

namespace fs = std::filesystem;

// Returns `path` with its symbolic links resolved. A path that cannot be resolved is returned
// unchanged, so that the error is reported when the file is written.
fs::path resolved(const fs::path& path) {
  std::error_code error;
  const fs::path place = fs::weakly_canonical(fs::absolute(path), error);
  return error ? path : place;
}

bool is_named_as_output(const fs::path& file) {
  constexpr std::string_view kStart = "output_";
  const std::string stem = file.stem().string();
  if (file.filename() == RunOutputs::kTableName) return true;
  return file.extension() == ".npy" && stem.starts_with(kStart) && stem != kStart &&
         stem.find_first_not_of("0123456789", kStart.size()) == std::string::npos;
}

// Returns the reference (expected) outputs in the folder `set`. Output files count as references
// only if the folder also holds input files.
std::vector<fs::path> references_in(const fs::path& set) {
  return files_in_set(set, Side::kInput).empty() ? std::vector<fs::path>()
                                                 : files_in_set(set, Side::kOutput);
}

}  // namespace

void RunOutputs::protect(std::span<const fs::path> inputs) {
  for (const fs::path& input : inputs) inputs_.insert(resolved(input));
}

void RunOutputs::add(const fs::path& path, Bytes bytes) {
  const auto [place, is_new] = places_.emplace(resolved(path), files_.size());
  if (is_new) return files_.push_back({path, std::move(bytes)});
  require(files_[place->second].bytes == bytes,
          "two results would be written to {}; give -o and --dump folders of their own",
          path.string());
}

void RunOutputs::add_set(const fs::path& folder, std::span<const Tensor> outputs) {
  const std::vector<fs::path> references = references_in(folder);
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    Bytes bytes = to_npy(outputs[i]);
    // A reference may be rewritten only if Ingot wrote it and the new bytes are identical.
    if (i < references.size()) {
      require(
          was_written_by_ingot(references[i]) && to_bytes(existing_text(references[i])) == bytes,
          "the outputs would replace the reference {}, which lies beside its inputs; give -o "
          "another folder, or delete the references first",
          references[i].string());
    }
    const fs::path path = file_in_set(folder, Side::kOutput, i);
    check_replaces_only("output", path, "-o", [&](std::string_view text) {
      // An input file passes this check, since `write` refuses it later with a clearer message.
      return inputs_.contains(resolved(path)) || !text.starts_with("\x93NUMPY") ||
             !is_surely_foreign(path) || to_bytes(text) == bytes;
    });
    add(path, std::move(bytes));
  }
}

void RunOutputs::add_table(const fs::path& path, std::string_view table) {
  const std::string_view header = table.substr(0, table.find('\n') + 1);
  check_replaces_only("table", path, "-o", [&](std::string_view text) {
    return was_written_by_ingot(path) || text.starts_with(header);
  });
  add(path, to_bytes(table));
}

void RunOutputs::add_drawing(const fs::path& path, Bytes png) {
  require(extension_of(path) == ".png", "--draw writes a PNG file, so its name must end in .png");
  check_replaces_only("drawing", path, "--draw", [&](std::string_view text) {
    return was_written_by_ingot(path) || to_bytes(text) == png;
  });
  add(path, std::move(png));
}

void RunOutputs::add_dump(const fs::path& folder, std::span<const Dumped> results) {
  const fs::path index = folder / "index.json";
  const std::string earlier_index = existing_text(index);
  const auto earlier =
      earlier_index.empty() ? std::set<std::string>() : files_of_dump(earlier_index);
  const auto refuse = [](const fs::path& path) {
    return Error(
        fmt::format("the dump would replace {}, which no dump wrote; give --dump another folder",
                    path.string()));
  };
  if (!earlier) throw refuse(index);
  for (const Dumped& result : results) {
    const fs::path path = folder / result.file;
    std::error_code ignored;
    const bool is_earlier_output =
        is_named_as_output(path) && was_written_by_ingot(path) && references_in(folder).empty();
    if (fs::exists(path, ignored) && !earlier->contains(result.file) && !is_earlier_output)
      throw refuse(path);
    add(path, to_npy(result.tensor));
  }
  add(index, to_bytes(to_json(results) + "\n"));
  for (const std::string& file : *earlier) stale_.insert(folder / file);
}

void RunOutputs::clear_others(const fs::path& folder, bool has_sets) {
  clear_others_in_set(folder);
  if (!has_sets) return;
  std::error_code is_missing;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, is_missing)) {
    if (number_of_set(entry)) clear_others_in_set(entry.path());
  }
}

void RunOutputs::clear_others_in_set(const fs::path& set) {
  std::error_code is_missing;
  for (const fs::directory_entry& entry : fs::directory_iterator(set, is_missing)) {
    const fs::path& path = entry.path();
    if (!is_named_as_output(path) || places_.contains(resolved(path)) || stale_.contains(path))
      continue;
    require(was_written_by_ingot(path) && references_in(set).empty(),
            "{} would pass for an output of this run, and it may be yours, so it is not removed; "
            "move or delete it, or give -o another folder",
            path.string());
    stale_.insert(path);
  }
}

void RunOutputs::write() const {
  for (const OutputFile& file : files_) {
    require(!inputs_.contains(resolved(file.path)),
            "a result would replace the input {}; name another folder for the results",
            file.path.string());
  }
  std::vector<fs::path> removed;
  for (const fs::path& path : stale_) {
    if (places_.contains(resolved(path))) continue;
    require(!inputs_.contains(resolved(path)),
            "the input {} would pass for a result of this run; name another folder for the results",
            path.string());
    removed.push_back(path);
  }
  write_files(files_, removed);
  if (!removed.empty()) {
    note(fmt::format("{} of an earlier run {} removed, such as {}",
                     count_of(removed.size(), "file"), removed.size() == 1 ? "is" : "are",
                     removed.front().string()));
  }
}

}  // namespace ingot::tools
