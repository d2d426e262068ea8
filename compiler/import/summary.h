// What a model file holds, for `ingot inspect`.
#pragma once

#include <string>
#include <vector>

#include "compiler/import/inputs.h"

namespace ingot {

struct ModelSummary {
  // A tensor's type and shape are text, such as "float32 [batch, 3]", or empty if unknown.
  struct Port {
    std::string name;
    std::string alias;
    std::string type;
  };
  struct Node {
    std::string op;
    std::vector<Port> outputs;
  };

  std::string format;  // For example "ONNX, opset 17".
  std::vector<std::string> signatures;
  std::vector<Port> inputs;
  std::vector<Port> outputs;
  std::vector<Node> nodes;
  // The error that importing the model gives, or an empty string if there is none.
  std::string obstacles;
};

inline ModelSummary::Port describe_port(const DeclaredInput& declared) {
  return {declared.name, declared.alias,
          fmt::format("{} {}", to_string(declared.type),
                      declared.dimensions ? to_string(*declared.dimensions) : "of any shape")};
}

}  // namespace ingot
