// The compiler: from a model to a plan. Everything here throws `Error` on bad input.
#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "compiler/import/options.h"
#include "compiler/import/row_facts.h"
#include "compiler/memory/options.h"
#include "compiler/program/vulkan_options.h"
#include "host/tensor.h"

namespace ingot {

class Graph;

struct CompileOptions {
  std::string target = "host";
  ImportOptions import;
  MemoryOptions memory;
  // If set, steps also get shaders.
  std::optional<VulkanOptions> vulkan;
  std::map<std::string, std::string> metadata;
  bool self_test = true;
  // The self-test's inputs, one for each of the plan's. If empty, it draws them from a seed.
  std::vector<Tensor> test_inputs;
  // The most that a run may use.
  std::uint32_t threads = 1;
  // Whether large 3 x 3 float convolutions may use Winograd's method. They never do with shaders,
  // with a RAM budget or on a microcontroller.
  bool winograd = true;
  // The side of the square of outputs that Winograd's method computes together: 2 or 4. With 4, an
  // input that is huge or not finite also reaches outputs whose window does not hold it.
  std::uint32_t winograd_tile = 2;
  // If set, the plan uses only what the first firmware of this format version has.
  std::optional<std::uint32_t> format;
  // Whether the plan tells what its steps compute, for reports and dumps.
  bool outline = true;
  // This is called as each stage begins, with a word such as "scheduling".
  std::function<void(std::string_view)> on_stage;
  // After each of these stages, which `printable_stages` lists, `on_print` gets the graph or the
  // program as text.
  std::vector<std::string> print_after;
  std::function<void(std::string_view)> on_print;
};

struct Compiled {
  Bytes plan;
  // What the user should know about the plan, a sentence each.
  std::vector<std::string> notes;
  // The most bytes of the arena that are live at once, and the name of the step at which they are.
  std::size_t live_bytes = 0;
  std::string fullest_step;
};

// "import", the passes, "lower", "schedule" and "all".
std::vector<std::string> printable_stages();

// The same model and options give the same plan, byte for byte, on any host.
Compiled compile(const std::filesystem::path& model, const CompileOptions& options = {});
// External weights are looked for in `folder`.
Compiled compile(Bytes model, const std::filesystem::path& folder, const CompileOptions& options);
// Uses the graph up. The plan records `rows`, which `import_model` returns.
Compiled compile(Graph& graph, const CompileOptions& options = {}, const RowFacts& rows = {});

}  // namespace ingot
