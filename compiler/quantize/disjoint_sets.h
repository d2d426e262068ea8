// Sets of nodes that can be joined, or union-find.
#pragma once

#include <numeric>

#include "compiler/ir/graph.h"

namespace ingot::quant {

class DisjointSets {
 public:
  explicit DisjointSets(const Graph& graph) : parents_(graph.size()) {
    std::iota(parents_.begin(), parents_.end(), 0);
  }

  // Returns the lowest id in the node's set.
  std::size_t of(Value node) {
    std::size_t id = node->id;
    while (parents_[id] != id) id = parents_[id] = parents_[parents_[id]];
    return id;
  }
  void join(Value a, Value b) {
    const std::size_t first = of(a), second = of(b);
    parents_[std::max(first, second)] = std::min(first, second);
  }

 private:
  std::vector<std::size_t> parents_;
};

}  // namespace ingot::quant
