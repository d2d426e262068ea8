// An ONNX file as plain values. Only model.cpp and tensors.cpp see protobuf, whose headers are
// heavy.
#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <string>
#include <variant>
#include <vector>

#include "compiler/import/inputs.h"
#include "host/tensor.h"

namespace ingot::onnx {

// Something that could not be read. That is an error only if the model needs it.
struct Unreadable {
  std::string reason;
};

struct Subgraph;

using Attribute =
    std::variant<Unreadable, std::int64_t, float, std::string, std::vector<std::int64_t>,
                 std::vector<float>, std::vector<std::string>, Tensor, std::shared_ptr<Subgraph>>;

struct NodeDefinition {
  // With its domain, if not the default: "Add", "ai.onnx.ml.Scaler".
  std::string op;
  std::int64_t opset = 0;
  std::string name;
  // An empty name marks an optional operand that is left out.
  std::vector<std::string> inputs;
  std::vector<std::string> outputs;
  std::map<std::string, Attribute, std::less<>> attributes;
  // The tensors that its subgraphs take from around them.
  std::vector<std::string> captures;
};

// A branch or a loop's body. Each of its own tensors has a name that no other in the model has, and
// its initialisers are among the model's.
struct Subgraph {
  std::vector<std::string> inputs;
  std::vector<std::string> outputs;
  std::vector<NodeDefinition> nodes;
};

struct Model {
  // Without those that have an initialiser, which are weights.
  std::vector<DeclaredInput> inputs;
  std::vector<std::string> outputs;
  std::map<std::string, std::variant<Unreadable, Tensor>> initializers;
  // The initialiser of a tensor of strings holds their positions in its list here.
  std::map<std::string, std::vector<std::string>> labels;
  // Calls of the model's own functions are already replaced by their bodies.
  std::vector<NodeDefinition> nodes;
  // What the file says of the other tensors, if anything.
  std::map<std::string, DeclaredInput> declared;
};

Model read_model(Bytes file, const std::filesystem::path& folder);

}  // namespace ingot::onnx
