// Builds the integer version of a float graph.
#pragma once

#include <map>

#include "compiler/quantize/ranges.h"
#include "compiler/quantize/roles.h"
#include "compiler/quantize/rounding.h"

namespace ingot::quant {

struct Numbers {
  std::vector<Format> formats;  // For each group.
  // For each layer's float weights.
  std::map<Value, const RoundedWeights*> weights;
  bool keeps_float_ends = false;
};

// Builds into the empty graph `to`. Returns what each node of `from` has become, by its id.
Values build_integer_graph(const Graph& from, const Roles& roles, const Numbers& numbers,
                           Graph& to);

}  // namespace ingot::quant
