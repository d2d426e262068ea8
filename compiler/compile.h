// The compiler's entry point, which turns a model into a plan. Every function here throws `Error`
// on bad input.
#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "compiler/import/options.h"
#include "compiler/import/row_facts.h"
#include "compiler/ir/stored_weights.h"
#include "compiler/memory/options.h"
#include "compiler/program/vulkan_options.h"
#include "compiler/quantize/options.h"
#include "host/tensor.h"

namespace ingot {

class Graph;

struct CompileOptions {
  std::string target = "host";
  ImportOptions import;
  MemoryOptions memory;
  // If this is set, the compiler also gives each step a Vulkan shader where it can.
  std::optional<VulkanOptions> vulkan;
  std::map<std::string, std::string> metadata;
  bool self_test = true;
  // The inputs that the self-test runs on, one for each input of the plan. If the list is empty,
  // the compiler generates pseudo-random inputs from a seed.
  std::vector<Tensor> test_inputs;
  // The maximum number of threads that a run of the plan may use.
  std::uint32_t threads = 1;
  // Whether large 3 x 3 float convolutions may use Winograd's method. The method is never used with
  // shaders, with a RAM budget or on a microcontroller.
  bool winograd = true;
  // The side of the square tile of outputs that Winograd's method computes together: 2 or 4. With
  // 4, a huge or non-finite input also corrupts nearby outputs whose window does not contain it.
  std::uint32_t winograd_tile = 2;
  // The type in which to store the weights of float layers.
  WeightType weights = WeightType::kAsInModel;
  std::optional<QuantizeOptions> quantize;
  // The most bytes that the plan may have. The quantiser meets it with int4 weights.
  std::optional<std::size_t> flash_bytes;
  // If this is set, the plan may use only the features and kernels that the earliest firmware for
  // this plan format version supports.
  std::optional<std::uint32_t> format;
  // Whether the plan records which tensor each step computes, for use in reports and dumps.
  bool outline = true;
  // A progress callback, called at the start of each stage with a label such as "scheduling".
  std::function<void(std::string_view)> on_stage;
  // After each stage named in `print_after`, the compiler passes the graph or the program to
  // `on_print` as text. `printable_stages` lists the valid names.
  std::vector<std::string> print_after;
  std::function<void(std::string_view)> on_print;
};

struct Compiled {
  Bytes plan;
  // Remarks about the plan to show to the user, one sentence each.
  std::vector<std::string> notes;
  // If the model was quantised, some lines on its types and on how close it is to the float model.
  std::string quantization;
  // The peak number of arena bytes that are live at once, and the name of the step at that peak.
  std::size_t live_bytes = 0;
  std::string fullest_step;
};

// Returns the names that `CompileOptions::print_after` accepts: "import", the name of each pass,
// "lower", "schedule" and "all".
std::vector<std::string> printable_stages();

// A model in memory. Its external weight files are looked for in `folder`.
struct ModelFile {
  std::string name;  // That of its entry point.
  Bytes bytes;
  std::filesystem::path folder;
};

// Compiles a model file. The same model and options give the same plan, byte for byte, on any host.
Compiled compile(const std::filesystem::path& model, const CompileOptions& options = {});
// These compile several models into the entry points of one plan. `test_inputs` are for the first.
Compiled compile(const std::vector<std::filesystem::path>& models, const CompileOptions& options);
Compiled compile(std::vector<ModelFile> models, const CompileOptions& options);
// Compiles an imported graph, and leaves `graph` empty. `rows` is what `import_model` returned
// about the model's batch axis, and is recorded in the plan.
Compiled compile(Graph& graph, const CompileOptions& options = {}, const RowFacts& rows = {});

}  // namespace ingot
