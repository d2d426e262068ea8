// Detects a model file's format and calls the matching importer. A file that is commonly mistaken
// for a model, such as a checkpoint, gets an error that says what to do.
#include "compiler/import.h"

#include <algorithm>
#include "compiler/import/audio/microphone.h"
#include "compiler/import/batch_axis.h"
#include "compiler/import/camera.h"
#include "compiler/import/feedback.h"
#include "compiler/import/integer_ends.h"
#include "compiler/import/lengths.h"
#include "compiler/import/onnx/importer.h"
#include "compiler/import/tflite/file.h"
#include "compiler/import/tflite/importer.h"
#include "compiler/ir/refusals.h"
#include "compiler/program/evaluate.h"
#include "host/error.h"

namespace ingot {
namespace {

// Removes the shapes and constants of those inputs that a cut has dropped.
void forget_dropped(const std::vector<DeclaredInput>& before,
                    const std::vector<DeclaredInput>& after, ImportOptions& options) {
  for (const DeclaredInput& input : before) {
    if (std::ranges::count(after, input.name, &DeclaredInput::name) != 0) continue;
    for (const std::string& name : {input.name, input.alias}) {
      options.shapes.erase(name);
      options.least_shapes.erase(name);
      options.constants.erase(name);
    }
  }
}

RowFacts find_row_facts(const BatchAxis& batch, const BatchAxis::Import& import,
                        const ImportOptions& options, const Graph& graph) {
  if (!graph.control().has_lengths && graph.control().repeats_made == 0)
    return batch.facts_of(graph);
  Graph straight(evaluate);
  const auto import_all = [&](const ImportOptions& own, Graph& to) {
    import(own, to);
    feed_outputs_back(own, to);
  };
  return batch.may_have_rows(graph) && import_straight(options, import_all, straight)
             ? batch.facts_of(straight)
             : RowFacts();
}

// Only an import without the cameras shows whether the model at once quantises a float image.
void fit_cameras(const BatchAxis::Import& import, ImportOptions& options, Graph& graph) {
  if (options.cameras.empty()) return;
  ImportOptions plain = options;
  plain.cameras.clear();
  Graph trial(evaluate);
  trial.control().policy = graph.control().policy;
  if (!succeeds([&] { import(plain, trial); })) return;
  for (auto& [name, camera] : options.cameras) {
    for (std::size_t i = 0; i < trial.inputs().size(); ++i) {
      if ((trial.inputs()[i].name != name && trial.inputs()[i].alias != name) ||
          !make_input_integer(trial, i))
        continue;
      try {
        fit_scaling(camera, trial.inputs()[i].value->type, graph);
      } catch (const Error& error) {
        fail("input '{}': {}", name, error.what());
      }
    }
  }
}

// Applies the options that change the ends of the imported `graph`. Returns the facts about its
// rows.
RowFacts finish_import(const BatchAxis& batch, const BatchAxis::Import& import,
                       const ImportOptions& options, Graph& graph) {
  feed_outputs_back(options, graph);
  finish_outputs(graph);
  const RowFacts facts = find_row_facts(batch, import, options, graph);
  require(options.microphones.size() <= 1, "a model can have only one --audio input");
  for (const auto& [name, features] : options.microphones)
    audio::attach_microphone(graph, name, features);
  if (options.has_integer_ends) make_ends_integer(graph);
  return options.microphones.empty() ? facts : RowFacts();
}

RowFacts import_tflite(const Bytes& bytes, const std::filesystem::path& folder,
                       ImportOptions options, Graph& graph) {
  tflite::File file(bytes, folder, options.signature);
  if (!options.inputs.empty()) {
    std::vector<DeclaredInput> before;
    for (const std::int32_t tensor : file.inputs())
      before.push_back({file.name(tensor), file.alias(tensor)});
    tflite::cut_inputs(file, options);
    forget_dropped(before, file.declared_inputs(), options);
  }
  const auto import = [&](const ImportOptions& own, Graph& to) { tflite::import(file, own, to); };
  BatchAxis batch(file.declared_inputs(), options, import);
  fit_cameras(import, options, graph);
  import(options, graph);
  return finish_import(batch, import, options, graph);
}

RowFacts import_onnx(Bytes bytes, const std::filesystem::path& folder, ImportOptions options,
                     Graph& graph) {
  graph.allowance().grant_for(bytes.size());
  onnx::Model model = onnx::read_model(std::move(bytes), folder);
  if (!options.inputs.empty()) {
    const std::vector<DeclaredInput> before = model.inputs;
    onnx::cut_inputs(model, options);
    forget_dropped(before, model.inputs, options);
  }
  const limits::Allowance allowance = graph.allowance();
  const auto import = [&](const ImportOptions& own, Graph& trial) {
    trial.allowance() = allowance;
    onnx::import(model, own, trial);
  };
  const BatchAxis batch(model.inputs, options, import);
  fit_cameras(import, options, graph);
  // The weights are moved into the graph, unless a repeat may make it necessary to import again.
  const bool is_kept = !options.least_shapes.empty() || !options.dimensions.empty() ||
                       std::ranges::any_of(model.nodes, onnx::may_repeat);
  onnx::import(is_kept ? model : std::exchange(model, {}), options, graph);
  return finish_import(batch, import, options, graph);
}

// Returns whether `file` is a TFLite model, and not an ONNX one. Throws if it is plainly neither.
bool is_tflite(const Bytes& file) {
  require(!file.empty(), "the file is empty");
  const std::string_view text(reinterpret_cast<const char*>(file.data()), file.size());
  const std::string_view identifier = text.size() >= 8 ? text.substr(4, 4) : "";
  require(identifier != "INGT", "it is already a plan, not a model");
  require(!text.starts_with("PK\3\4"),
          "it is a zip archive, such as a PyTorch or Keras checkpoint; export the model to ONNX or "
          "TFLite");
  require(!text.starts_with("\x89HDF"),
          "it is an HDF5 file, such as a Keras checkpoint; convert the model to TFLite");
  require(!text.starts_with("version https://git-lfs"),
          "it is a Git LFS pointer; fetch the model with 'git lfs pull'");
  require(identifier != "ORTM",
          "it is in ONNX Runtime's own .ort format; compile the .onnx file that it was made from");
  return identifier == "TFL3";
}

}  // namespace

RowFacts import_model(Bytes file, const std::filesystem::path& folder, const ImportOptions& options,
                      Graph& graph) {
  graph.control().policy.max_turns = options.max_turns;
  return is_tflite(file)
             ? import_tflite(file, folder, keeping_fed_outputs(options), graph)
             : import_onnx(std::move(file), folder, keeping_fed_outputs(options), graph);
}

std::vector<std::string> signatures_in(const Bytes& file) {
  return is_tflite(file) ? tflite::File::signatures_of(file) : std::vector<std::string>();
}

std::vector<DeclaredInput> declared_inputs(const Bytes& file, const std::filesystem::path& folder,
                                           const std::string& signature) {
  return is_tflite(file) ? tflite::File(file, folder, signature).declared_inputs()
                         : onnx::read_model(file, folder).inputs;
}

ModelSummary summarize_model(Bytes file, const std::filesystem::path& folder,
                             ImportOptions options) {
  ModelSummary summary = is_tflite(file) ? tflite::summarize(file, options.signature)
                                         : onnx::summarize(onnx::read_model(file, folder));
  std::map<std::string, std::string> computed;
  options.on_tensor = [&](const std::string& name, const TensorType& type) {
    computed[name] = fmt::format("{} {}", to_string(type.element), to_string(type.shape));
  };
  try {
    Graph graph(evaluate);
    import_model(std::move(file), folder, options, graph);
  } catch (const Error& error) {
    summary.obstacles = error.what();
  }
  const auto update = [&](ModelSummary::Port& port) {
    if (const auto known = computed.find(port.name); known != computed.end())
      port.type = known->second;
  };
  std::ranges::for_each(summary.outputs, update);
  for (ModelSummary::Node& node : summary.nodes) std::ranges::for_each(node.outputs, update);
  return summary;
}

}  // namespace ingot
