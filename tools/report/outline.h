// What a plan's steps compute, in the model's terms.
#pragma once

#include <ingot/plan.h>

#include <optional>
#include <vector>

#include "compiler/import/row_facts.h"
#include "compiler/ir/source.h"

namespace ingot::tools {

struct Layer {
  Source source;  // With its step's name, if it is no tensor of the model.
  bool is_source = false;
  Type stored_type = Type::kFloat32;
  std::size_t bytes = 0;
  std::uint32_t last_step = 0;

  Type type() const { return source.is_shifted ? Type::kUint8 : stored_type; }
  // In the model's layout and type.
  Tensor restore(Bytes stored) const;
};

struct Part {
  std::size_t layer;
  std::size_t offset;
  std::size_t bytes;
};

struct Outline {
  std::vector<Layer> layers;
  std::vector<std::optional<Part>> parts;  // For each step.
  RowFacts batch;
};

// Has no layers if the plan is stripped. Throws if the outline does not suit the plan.
Outline read_outline(const Plan& plan);

}  // namespace ingot::tools
