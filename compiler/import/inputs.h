// A model's inputs, as the user's options fix them.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "compiler/graph/graph.h"
#include "compiler/import/options.h"

namespace ingot {

struct Dimension {
  std::optional<std::int64_t> extent;  // Absent if it is free.
  std::string symbol;                  // Free dimensions with one symbol are equal.
};

struct DeclaredInput {
  std::string name;
  std::string alias;
  Type type = Type::kFloat32;
  std::optional<Quantization> quantization;
  // Absent if even the rank is free.
  std::optional<std::vector<Dimension>> dimensions;
};

// The value of each declared input: an input of the graph, or a constant if the options pin it.
Values declare_inputs(const std::vector<DeclaredInput>& inputs, const ImportOptions& options,
                      Graph& graph);

// How the user could make a constant of a value that depends on the model's inputs.
std::string advise_pinning(Value x);

}  // namespace ingot
