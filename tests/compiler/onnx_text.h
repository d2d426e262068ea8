// Builds small ONNX models for tests from ONNX's text syntax.
#pragma once

#include <onnx/defs/parser.h>

#include "tests/compiler/support.h"

namespace ingot::testing {

// Parses `graph`, written in ONNX's text syntax, as a model that imports `opset`.
inline ::onnx::ModelProto parse(const std::string& graph, int opset = 17) {
  const std::string text =
      fmt::format(R"(<ir_version: 8, opset_import: ["" : {}, "local" : 1]> {})", opset, graph);
  ::onnx::ModelProto model;
  const auto status = ::onnx::OnnxParser::Parse(model, text.c_str());
  REQUIRE_MESSAGE(status.IsOK(), status.ErrorMessage());
  return model;
}

inline Bytes model(const std::string& graph, int opset = 17) {
  return to_bytes(parse(graph, opset).SerializeAsString());
}

}  // namespace ingot::testing
