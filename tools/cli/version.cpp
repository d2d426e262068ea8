// Names the release and its formats, from the constants that the readers and the writer check.
#include "tools/cli/version.h"

#include <fmt/core.h>
#include <ingot/plan.h>

#include "compiler/import/onnx/versions.h"
#include "compiler/import/tflite/versions.h"

namespace ingot::tools {

std::string describe_version() {
  return fmt::format(
      "ingot {}\n"
      "plans:  reads and writes formats 1 to {}, and writes the lowest that a plan needs\n"
      "ONNX:   reads opsets up to {}\n"
      "TFLite: reads schema version {}",
      INGOT_VERSION, kFormatVersion, onnx::describe_newest_opsets(), tflite::kSchemaVersion);
}

}  // namespace ingot::tools
