// Imports one use of a custom operator, from either format.
#pragma once

#include <map>

#include "compiler/import/custom/description.h"
#include "compiler/ir/graph.h"

namespace ingot::custom {

// A node of a model that calls a custom operator.
struct Use {
  std::string name;
  Values inputs;
  std::map<std::string, Setting> settings;
  // The types that a TFLite file declares for the outputs, which give their quantisation.
  std::vector<TensorType> declared_outputs;
  // Whether the node runs exactly once in each run, as one with state must.
  bool runs_once = true;
};

// Adds the first of `overloads` that takes the inputs' types, and its state. Returns its outputs.
Values import_use(const Overloads& overloads, const Use& use);

}  // namespace ingot::custom
