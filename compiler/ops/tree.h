// The decision tree that importers build and `op::Forest` holds.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

namespace ingot {

// A decision tree. Trees that differ only in their leaf values can share one list of nodes.
struct Tree {
  struct Node {
    static constexpr std::int32_t kLeaf = -1;

    std::int32_t feature = kLeaf;
    // A row takes the `high` branch if its feature's key is above this threshold. A key is an
    // integer that sorts as the float does; see kernels/math/key.h.
    std::int32_t threshold = 0;
    bool nan_goes_high = false;
    // The indices of a split's two children, which come earlier in `nodes` and may be shared with
    // other splits. For a leaf, `low` is instead the leaf's number in `leaves`.
    std::uint32_t low = 0;
    std::uint32_t high = 0;

    bool is_leaf() const { return feature == kLeaf; }
  };

  // The splits and leaves, with children before their parents. The last node is the root.
  std::shared_ptr<const std::vector<Node>> nodes;
  // If `target` is set, `leaves` has one value for each leaf, which is added to that target's
  // score. Otherwise `leaves` has a row for each leaf, with a value for every target.
  std::optional<std::uint32_t> target;
  std::shared_ptr<const std::vector<float>> leaves;

  bool operator==(const Tree&) const = default;
};

}  // namespace ingot
