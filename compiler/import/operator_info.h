// Lists the operators that each importer supports, for the manual.
#pragma once

#include <string_view>
#include <vector>

namespace ingot {

struct OperatorInfo {
  std::string_view name;
  // The restrictions on the operator's support, as text for the manual.
  std::string_view limits;
};
std::vector<OperatorInfo> onnx_operators();
std::vector<OperatorInfo> tflite_operators();

}  // namespace ingot
