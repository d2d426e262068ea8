// Finds staircases: tensors that are elementwise step functions of one source tensor.
//
// If a calculation uses x only in comparisons with constants, its result is constant on each
// interval, or piece, between those constants. Evaluating the calculation once on each piece
// therefore proves what it gives for every x, however the exporter happened to write it.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "compiler/ir/graph.h"

namespace ingot {

struct Staircase {
  // The tensor that this is a function of. Null if every element is the same constant.
  Value source = nullptr;
  // The source value at which each piece starts, in ascending order, as an integer key (see
  // kernels/math/key.h). The first piece also covers every value below its start.
  std::vector<std::int64_t> starts{INT64_MIN};
  // The result on each piece, followed by the result for a NaN source.
  Tensor results;
  // The number of elements in the largest table that the calculation gathers from.
  std::int64_t largest_table = 0;
};

// Converts integer `keys` back to the values that they encode, as a list of element type `type`.
Tensor values_of_keys(Type type, const std::vector<std::int64_t>& keys);

class Staircases {
 public:
  // Returns the staircase that `node` computes, or null if it is not one. Each input of `node` must
  // be a constant or have been passed to `find` already.
  const Staircase* find(Value node);
  void set(Value node, const Staircase& staircase) { known_.emplace(node, staircase); }

 private:
  std::optional<Staircase> derive(Value node);
  std::optional<Staircase> derive_elementwise(Value node);
  std::optional<Staircase> derive_gather(Value node);

  std::map<Value, std::optional<Staircase>> known_;
};

}  // namespace ingot
