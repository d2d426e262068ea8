// Assembles each layer's tensor from the outputs of its steps, and names the files of a dump.
#include "tools/report/dump.h"

#include <algorithm>
#include <cctype>
#include <nlohmann/json.hpp>

#include "host/byte_map.h"
#include "host/error.h"
#include "host/os/devices.h"
#include "tools/device/calls.h"
#include "tools/device/device.h"
#include "tools/report/outline.h"

namespace ingot::tools {
namespace {

// Percent-encodes `name` as in a URL, so that the file name cannot escape its folder, make a hidden
// file, name a device, or look like a command-line option.
std::string to_file_name(std::string_view name) {
  std::string file;
  for (const char character : name) {
    const auto code = static_cast<unsigned char>(character);
    const bool is_plain = (code < 0x80 && std::isalnum(code) != 0) || code == '_' ||
                          (!file.empty() && (code == '.' || code == '-'));
    file += is_plain ? std::string(1, character) : fmt::format("%{:02X}", code);
  }
  if (!file.empty() && is_reserved_name(file + ".npy"))
    file.replace(0, 1, fmt::format("%{:02X}", int{file[0]}));
  return file;
}

// Sets `file` in each result. The step's number is appended if the result is not a tensor of the
// model, or if its name is empty, too long, or equal to an earlier one when case is ignored.
void name_files(std::vector<Dumped>& results) {
  constexpr std::size_t kLongest = 200;
  std::set<std::string> taken;
  for (Dumped& result : results) {
    const std::string stem = to_file_name(result.name);
    std::string folded = stem;
    std::ranges::transform(stem, folded.begin(), [](unsigned char c) { return std::tolower(c); });
    const bool will_do =
        result.is_source && !stem.empty() && stem.size() <= kLongest && taken.insert(folded).second;
    result.file =
        will_do ? stem + ".npy" : fmt::format("{}@{}.npy", stem.substr(0, kLongest), result.step);
  }
}

struct Gathered {
  Bytes bytes;
  ByteMap<bool> written;

  // Returns whether the layer's steps wrote all of its bytes. That is false for a concatenation if
  // some of its parts were computed in place by the steps of other layers.
  bool is_whole() {
    std::size_t count = 0;
    written.visit(0, bytes.size(),
                  [&](std::size_t begin, std::size_t end, bool) { count += end - begin; });
    return count == bytes.size();
  }
};

}  // namespace

std::vector<Dumped> run_and_dump(Device& device, const Plan& plan) {
  const Outline outline = read_outline(plan);
  require(!outline.layers.empty() || plan.step_count() == 0,
          "the plan does not tell what its steps compute; compile it without --strip");
  std::vector<Gathered> gathered(outline.layers.size());
  std::vector<Dumped> results;
  // A layer in a loop is dumped as its first turn leaves it.
  const std::vector<StepCall> calls = calls_of(plan);
  std::size_t next = 0;
  for (std::uint32_t step = 0; step < plan.step_count(); step = device.next_step()) {
    device.run_steps({step, step + 1});
    while (next < calls.size() && calls[next].step < step) ++next;
    if (next == calls.size() || calls[next].step != step) continue;
    const std::size_t call = next++;
    const std::optional<Part>& part = outline.parts[call];
    if (!part) continue;
    const Layer& layer = outline.layers[part->layer];
    Gathered& so_far = gathered[part->layer];
    so_far.bytes.resize(layer.bytes);
    std::ranges::copy(device.read_step(step, part->bytes), so_far.bytes.data() + part->offset);
    so_far.written.assign(part->offset, part->offset + part->bytes, true);
    if (call == layer.last_call && so_far.is_whole())
      results.push_back(
          {layer.source.name, layer.is_source, step, {}, layer.restore(std::move(so_far.bytes))});
  }
  name_files(results);
  return results;
}

std::optional<std::set<std::string>> files_of_dump(std::string_view index) {
  const auto entries = nlohmann::json::parse(index, nullptr, false);
  if (!entries.is_array()) return std::nullopt;
  std::set<std::string> files;
  for (const nlohmann::json& entry : entries) {
    if (!entry.contains("step") || !entry.contains("file") || !entry["file"].is_string())
      return std::nullopt;
    const auto& file = entry["file"].get_ref<const std::string&>();
    if (!file.ends_with(".npy") || file.find_first_of({'/', '\\', ':', '\0'}) != std::string::npos)
      return std::nullopt;
    files.insert(file);
  }
  return files;
}

}  // namespace ingot::tools
