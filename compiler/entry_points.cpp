// Lists the entry points of some models, and shares out the options that name inputs.
#include "compiler/entry_points.h"

#include <algorithm>
#include <set>

#include "compiler/import.h"

namespace ingot {
namespace {

// Returns the first of `options` that only a plan with one entry point can have, or nothing.
std::string_view find_single_option(const CompileOptions& options) {
  if (options.format == 1) return "--format 1";
  if (!options.import.inputs.empty() || !options.import.outputs.empty())
    return "--input or --output";
  for (const auto& [name, camera] : options.import.cameras) {
    if (camera.frame) return "--frame";
  }
  if (options.memory.are_all_external || !options.memory.external.empty()) return "--external";
  return options.import.signature.empty() ? "" : "--signature";
}

// Leaves each entry point only the options for its own inputs. The first also keeps those that fit
// none, so that importing it reports them.
void share_out_options(std::span<const ModelFile> models, std::vector<EntrySource>& entries) {
  std::vector<std::set<std::string>> names(entries.size());
  std::set<std::string> all;
  for (std::size_t i = 0; i < entries.size(); ++i) {
    const ModelFile& model = models[entries[i].model];
    for (const DeclaredInput& input :
         declared_inputs(model.bytes, model.folder, entries[i].options.signature)) {
      names[i].insert({input.name, input.alias});
      for (const Dimension& dimension : input.dimensions.value_or(std::vector<Dimension>()))
        names[i].insert(dimension.symbol);
    }
    all.insert(names[i].begin(), names[i].end());
  }
  for (std::size_t i = 0; i < entries.size(); ++i) {
    const auto keep_own = [&](auto&... maps) {
      const auto is_foreign = [&](const auto& option) {
        return !names[i].contains(option.first) && (i != 0 || all.contains(option.first));
      };
      (std::erase_if(maps, is_foreign), ...);
    };
    ImportOptions& own = entries[i].options;
    keep_own(own.shapes, own.least_shapes, own.dimensions, own.constants, own.states, own.cameras,
             own.microphones);
  }
}

}  // namespace

std::vector<EntrySource> list_entry_points(std::span<const ModelFile> models,
                                           const CompileOptions& options) {
  const std::string_view single = find_single_option(options);
  require(!models.empty(), "there is no model");
  require(models.size() == 1 || single.empty(), "several models cannot go with {}", single);
  std::vector<EntrySource> entries;
  for (std::size_t i = 0; i < models.size(); ++i) {
    std::vector<std::string> signatures =
        single.empty() ? signatures_in(models[i].bytes) : std::vector<std::string>();
    if (signatures.size() < 2) {
      entries.push_back({models[i].name, i, options.import});
      continue;
    }
    const auto others = std::ranges::stable_partition(
        signatures, [](const std::string& key) { return key == "serving_default"; });
    for (const std::string& key : signatures) {
      const bool is_optional = others.size() != signatures.size() && key != signatures[0];
      entries.push_back({models.size() == 1 ? key : fmt::format("{}/{}", models[i].name, key), i,
                         options.import, is_optional});
      entries.back().options.signature = key;
    }
  }
  for (const EntrySource& entry : entries) {
    require(std::ranges::count(entries, entry.name, &EntrySource::name) == 1,
            "two entry points would be called '{}'; rename one of the files", entry.name);
  }
  if (entries.size() > 1) share_out_options(models, entries);
  return entries;
}

}  // namespace ingot
