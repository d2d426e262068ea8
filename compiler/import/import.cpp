#include "compiler/import/import.h"

#include "compiler/error.h"
#include "compiler/import/feedback.h"
#include "compiler/import/onnx/importer.h"
#include "compiler/import/tflite/importer.h"

namespace ingot {

void import_model(Bytes file, const std::filesystem::path& folder, const ImportOptions& options,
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
  if (identifier == "TFL3") {
    tflite::import(file, keeping_fed_outputs(options), graph);
  } else {
    graph.allowance().grant_for(file.size());
    onnx::import(onnx::read_model(std::move(file), folder), keeping_fed_outputs(options), graph);
  }
  feed_outputs_back(options, graph);
}

}  // namespace ingot
