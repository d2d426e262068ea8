// The operations that select some of their inputs: NonZero and non-maximum suppression.
#pragma once

#include "compiler/ops/size.h"

namespace ingot {
namespace op {

// Gives the int32 positions of the true elements of a bool vector, then zeros, and last their
// number. `true_positions` is its builder.
struct NonZero {
  static constexpr std::string_view kName = "nonzero";
  static bool has_valid_type(const Node& node) {
    return node.has_type(Type::kInt32, {node.inputs[0]->count() + 1});
  }
  static void lower(Lowering& to, const Node& node);
  bool operator==(const NonZero&) const = default;
};

// Non-maximum suppression. kernels/detect/detect.fbs describes its four inputs and its result.
struct Suppress {
  std::int64_t most;
  bool is_soft = false;

  static constexpr std::string_view kName = "suppress";
  Attributes attributes() const { return {{"most", most}, {"soft", is_soft}}; }
  static bool has_valid_type(const Node& node) {
    return node.has_type(Type::kInt32, node.inputs[1]->shape());
  }
  void lower(Lowering& to, const Node& node) const;
  bool operator==(const Suppress&) const = default;
};

}  // namespace op

// The settings of non-maximum suppression. The values are float32 scalars.
struct Suppression {
  Size most;  // For each class.
  // A box is dropped if its IoU with a better one exceeds `overlap`, and unless its score exceeds
  // `score`.
  Value overlap;
  Value score;
  Value sigma = nullptr;  // Set for soft suppression.
};

// Selects among `boxes` [n, 4] by their `scores` [classes, n], where n may be bounded. Returns
// int32 [classes, the most that can be selected], with each class's boxes in order and then -1.
Value suppress(Value boxes, Value scores, const Suppression& how);

// Returns the int64 coordinates [rank, bounded] of the elements of `x` that are not zero.
Value nonzero(Value x);

}  // namespace ingot
