// Collects how a model uses the elements of one of its inputs, for example as indices or in
// comparisons. The self-test uses this to generate random inputs whose indices are valid and whose
// values fall on both sides of the thresholds.
#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <span>

#include "compiler/ir/graph.h"

namespace ingot {

struct InputUse {
  Value input;
  // If the elements are used as indices: the smallest extent of any table axis that they index.
  std::int64_t smallest_table = INT32_MAX;
  // A valid value for the whole input. It is set only if random elements would be invalid.
  std::optional<Tensor> values = {};
  // The lowest and highest thresholds that the elements are compared with.
  double lowest_boundary = HUGE_VAL;
  double highest_boundary = -HUGE_VAL;

  // Records that the elements index `depth` consecutive axes of `table`, starting at `axis`.
  void add_table(Value table, std::size_t axis, std::size_t depth) {
    const auto extents = std::span(table->shape()).subspan(axis, depth);
    smallest_table = std::min(smallest_table, std::ranges::min(extents));
  }
  void add_boundary(double boundary) {
    if (!(std::abs(boundary) <= 0x1p29))
      return;  // Such a large threshold is most likely a sentinel.
    lowest_boundary = std::min(lowest_boundary, boundary);
    highest_boundary = std::max(highest_boundary, boundary);
  }
};

}  // namespace ingot
