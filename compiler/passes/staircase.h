// Tensors that are step functions of one other tensor, element by element.
//
// A calculation that uses x only in comparisons with constants is constant between those constants.
// Evaluating it once on each such piece therefore tells what it does for every x: a proof, which
// does not depend on how an exporter happened to spell the calculation.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "compiler/ir/graph.h"

namespace ingot {

struct Staircase {
  // Null if the tensor is one number throughout.
  Value source = nullptr;
  // The key (kernels/math/key.h) at which each piece starts, ascending. The first piece also
  // holds for all that is below it.
  std::vector<std::int64_t> starts{INT64_MIN};
  // The result on each piece, then the result for NaN.
  Tensor results;
  // The most elements of any table that it looks up.
  std::int64_t largest_table = 0;
};

// The values of the given keys, in the type of a staircase's source.
Tensor values_of_keys(Type type, const std::vector<std::int64_t>& keys);

class Staircases {
 public:
  // Requires that the node's inputs have been shown to it, unless they are constants.
  const Staircase* find(Value node);
  void set(Value node, const Staircase& staircase) { known_.emplace(node, staircase); }

 private:
  std::optional<Staircase> derive(Value node);
  std::optional<Staircase> derive_elementwise(Value node);
  std::optional<Staircase> derive_gather(Value node);

  std::map<Value, std::optional<Staircase>> known_;
};

}  // namespace ingot
