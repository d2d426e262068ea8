#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

namespace ingot {

// A decision tree. Trees that differ only in their leaves share their nodes.
struct Tree {
  struct Node {
    static constexpr std::int32_t kLeaf = -1;

    std::int32_t feature = kLeaf;
    // A feature goes high if its key (kernels/math/key.h) is above this.
    std::int32_t threshold = 0;
    bool nan_goes_high = false;
    // Both are earlier nodes, which other splits may lead to as well. A leaf's `low` is its number.
    std::uint32_t low = 0;
    std::uint32_t high = 0;

    bool is_leaf() const { return feature == kLeaf; }
  };

  // The last is the root.
  std::shared_ptr<const std::vector<Node>> nodes;
  // If it is set, each leaf has one value, which adds to that target. Otherwise each has one for
  // every target.
  std::optional<std::uint32_t> target;
  std::shared_ptr<const std::vector<float>> leaves;

  bool operator==(const Tree&) const = default;
};

}  // namespace ingot
