// The contents of an ONNX file as plain C++ values. Only model.cpp and tensors.cpp include
// protobuf's headers, which are slow to compile.
#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <string>
#include <variant>
#include <vector>

#include <set>
#include "compiler/import/inputs.h"
#include "host/tensor.h"

namespace ingot::onnx {

// A placeholder for an attribute or initialiser that could not be read. It causes an error only if
// the model uses it.
struct Unreadable {
  std::string reason;
};

struct Subgraph;

using Attribute =
    std::variant<Unreadable, std::int64_t, float, std::string, std::vector<std::int64_t>,
                 std::vector<float>, std::vector<std::string>, Tensor, std::shared_ptr<Subgraph>>;

struct NodeDefinition {
  // The operator's name, prefixed with its domain unless that is the default one. Examples are
  // "Add" and "ai.onnx.ml.Scaler".
  std::string op;
  std::int64_t opset = 0;
  std::string name;
  // The names of the input tensors. An empty name marks an omitted optional input.
  std::vector<std::string> inputs;
  std::vector<std::string> outputs;
  std::map<std::string, Attribute, std::less<>> attributes;
  // The names of the tensors that this node's subgraphs read from an enclosing graph.
  std::vector<std::string> captures;
};

// A branch of an If, or the body of a Loop or Scan. The tensors that it defines have names that are
// unique in the whole model, and its initialisers are stored in `Model::initializers`.
struct Subgraph {
  std::vector<std::string> inputs;
  std::vector<std::string> outputs;
  std::vector<NodeDefinition> nodes;
};

struct Model {
  std::int64_t opset = 0;  // That of the default domain, or zero if the model imports none.
  // The graph's inputs, excluding those that have an initialiser, which are treated as weights.
  std::vector<DeclaredInput> inputs;
  std::vector<std::string> outputs;
  std::map<std::string, std::variant<Unreadable, Tensor>> initializers;
  // Those of the initialisers that have 4 bits in the file.
  std::set<std::string> int4_initializers;
  // The strings of each string tensor, by tensor name. The tensor's entry in `initializers` holds
  // indices into its list of strings.
  std::map<std::string, std::vector<std::string>> labels;
  // The main graph's nodes in topological order, with calls to local functions already inlined.
  std::vector<NodeDefinition> nodes;
  // The types and shapes that the file declares for outputs and intermediate tensors, by name.
  std::map<std::string, DeclaredInput> declared;
};

Model read_model(Bytes file, const std::filesystem::path& folder);

}  // namespace ingot::onnx
