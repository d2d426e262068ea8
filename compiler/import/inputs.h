// A model's inputs, as the user's options fix them.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "compiler/import/options.h"
#include "compiler/ir/graph.h"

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

// An axis whose extent the model leaves free.
struct FreeAxis {
  std::size_t input;  // A position among the declared inputs.
  std::size_t axis;
  Shape shape;      // The input's, as the options fix it.
  bool is_assumed;  // The options do not give the extent, so it is one.
};

// The axes that may be a batch: the free first axes that have one extent, and the other axes that
// share a symbol with them. Empty if the options leave some input without a shape.
std::vector<FreeAxis> find_free_axes(const std::vector<DeclaredInput>& inputs,
                                     const ImportOptions& options);

// How the user could make a constant of a value that depends on the model's inputs.
std::string advise_pinning(Value x);

}  // namespace ingot
