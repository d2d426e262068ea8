// Reads a plan's outline: the optional metadata that says which tensor of the model each step
// computes. format/outline.fbs defines it.
#pragma once

#include <ingot/plan.h>

#include <optional>
#include <vector>

#include "compiler/import/row_facts.h"
#include "compiler/ir/source.h"

namespace ingot::tools {

// A tensor that one or more steps compute. `is_source` is true if the model has this tensor, and
// false if the compiler introduced it.
struct Layer {
  // The tensor's name, shape and layout. A tensor that the compiler introduced has its step's name.
  Source source;
  bool is_source = false;
  Type stored_type = Type::kFloat32;
  std::size_t bytes = 0;
  std::size_t last_call = 0;

  Type type() const { return source.is_shifted ? Type::kUint8 : stored_type; }
  // Converts the layer's bytes, as the plan stores them, to a tensor in the model's layout and
  // type.
  Tensor restore(Bytes stored) const;
};

// The range of bytes that one call writes of the tensor `Outline::layers[layer]`.
struct Part {
  std::size_t layer;
  std::size_t offset;
  std::size_t bytes;
};

struct Outline {
  std::vector<Layer> layers;
  // For each of `calls_of(plan)`, the part of a layer that it writes, if any.
  std::vector<std::optional<Part>> parts;
  RowFacts batch;
};

// Returns the plan's outline, which has no layers if the plan was compiled with --strip. Throws if
// the outline is malformed or inconsistent with the plan.
Outline read_outline(const Plan& plan);

}  // namespace ingot::tools
