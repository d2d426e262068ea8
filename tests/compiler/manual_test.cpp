// Checks that docs/operators.md lists the operators in the importers' tables. To regenerate the
// lists, run this test with INGOT_WRITE_DOCS=1.
#include <fmt/format.h>

#include <fstream>

#include "compiler/import/operator_info.h"
#include "host/os/file.h"
#include "tests/compiler/support.h"

namespace ingot::testing {
namespace {

std::string section(std::string_view title, const std::vector<OperatorInfo>& operators) {
  std::string text = fmt::format("## {}\n\n| operator | limits |\n| --- | --- |\n", title);
  for (const OperatorInfo& op : operators) text += fmt::format("| {} | {} |\n", op.name, op.limits);
  return text;
}

TEST_CASE("the manual lists the operators that the importers know") {
  const Bytes file = read_file(INGOT_SOURCE_DIR "/docs/operators.md");
  const std::string manual(reinterpret_cast<const char*>(file.data()), file.size());
  const std::string expected = manual.substr(0, manual.find("## ONNX operators")) +
                               section("ONNX operators", onnx_operators()) + "\n" +
                               section("TFLite operators", tflite_operators());
  const bool rewrites = std::getenv("INGOT_WRITE_DOCS") != nullptr;
  if (rewrites) std::ofstream(INGOT_SOURCE_DIR "/docs/operators.md") << expected;
  CHECK_MESSAGE((rewrites || manual == expected), "run this test with INGOT_WRITE_DOCS=1");
}

}  // namespace
}  // namespace ingot::testing
