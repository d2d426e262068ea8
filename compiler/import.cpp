// Detects a model file's format and calls the matching importer. A file that is commonly mistaken
// for a model, such as a checkpoint, gets an error that says what to do.
#include "compiler/import.h"

#include "compiler/import/batch_axis.h"
#include "compiler/import/feedback.h"
#include "compiler/import/onnx/importer.h"
#include "compiler/import/tflite/file.h"
#include "compiler/import/tflite/importer.h"
#include "host/error.h"

namespace ingot {
namespace {

BatchAxis import_tflite(const Bytes& bytes, const ImportOptions& options, Graph& graph) {
  const auto import = [&](const ImportOptions& own, Graph& to) { tflite::import(bytes, own, to); };
  const tflite::File file(bytes, options.signature);
  std::vector<DeclaredInput> inputs;
  for (const std::int32_t tensor : file.inputs()) inputs.push_back(file.declaration(tensor));
  BatchAxis batch(inputs, options, import);
  import(options, graph);
  return batch;
}

BatchAxis import_onnx(Bytes bytes, const std::filesystem::path& folder,
                      const ImportOptions& options, Graph& graph) {
  graph.allowance().grant_for(bytes.size());
  onnx::Model model = onnx::read_model(std::move(bytes), folder);
  BatchAxis batch(model.inputs, options, [&](const ImportOptions& own, Graph& trial) {
    trial.allowance() = graph.allowance();
    onnx::import(model, own, trial);
  });
  onnx::import(std::move(model), options, graph);
  return batch;
}

}  // namespace

RowFacts import_model(Bytes file, const std::filesystem::path& folder, const ImportOptions& options,
                      Graph& graph) {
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
  const BatchAxis batch =
      identifier == "TFL3"
          ? import_tflite(file, keeping_fed_outputs(options), graph)
          : import_onnx(std::move(file), folder, keeping_fed_outputs(options), graph);
  feed_outputs_back(options, graph);
  return batch.facts_of(graph);
}

}  // namespace ingot
