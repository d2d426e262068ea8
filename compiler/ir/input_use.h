// Collects what a model does directly with the elements of one of its inputs. The self-test draws
// its random inputs from that, so that indices are valid and thresholds are crossed.
#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <span>

#include "compiler/ir/graph.h"

namespace ingot {

struct InputUse {
  Value input;
  // If the elements are indices: the shortest axis of any table that they index.
  std::int64_t smallest_table = INT32_MAX;
  // Valid values for the whole input, if random ones would not be valid.
  std::optional<Tensor> values = {};
  // The range of the thresholds that the elements are compared with.
  double lowest_boundary = HUGE_VAL;
  double highest_boundary = -HUGE_VAL;

  // The elements index `depth` axes of the table, from `axis` on.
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
