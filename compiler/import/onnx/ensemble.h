// A tree ensemble as ONNX's three operators describe it, and its way into the graph.
#pragma once

#include "compiler/import/onnx/operators.h"

namespace ingot::onnx {

struct Ensemble {
  // The first seven are in the order of TreeEnsemble's numbers.
  enum class Mode : std::uint8_t { kLeq, kLt, kGte, kGt, kEq, kNeq, kMember, kLeaf };
  enum class Aggregate : std::uint8_t { kAverage, kSum, kMin, kMax };

  struct Node {
    Mode mode = Mode::kLeaf;
    std::int64_t feature = 0;
    // One threshold, or the members of a set.
    std::vector<double> values;
    bool nan_is_true = false;
    // Positions in `nodes`.
    std::size_t if_true = 0;
    std::size_t if_false = 0;
    // A leaf's targets and weights.
    std::vector<std::pair<std::int64_t, double>> weights;
  };

  std::vector<Node> nodes;
  std::vector<std::size_t> roots;
  std::int64_t targets = 1;
  std::vector<double> bases;  // None, or one for each target.
  Aggregate aggregate = Aggregate::kSum;
};

// The [rows, targets] scores for float32 [rows, features]. Throws if a tree has a cycle, or names a
// feature or a target that there is not.
Value predict(const Ensemble& ensemble, Value features);

}  // namespace ingot::onnx
