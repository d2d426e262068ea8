// A common description of the tree ensembles of ONNX's three tree operators, and the function that
// adds such an ensemble to the graph.
#pragma once

#include "compiler/import/onnx/operators.h"

namespace ingot::onnx {

struct Ensemble {
  // The first seven modes have the numeric values that TreeEnsemble's `nodes_modes` attribute uses.
  enum class Mode : std::uint8_t { kLeq, kLt, kGte, kGt, kEq, kNeq, kMember, kLeaf };
  enum class Aggregate : std::uint8_t { kAverage, kSum, kMin, kMax };

  struct Node {
    Mode mode = Mode::kLeaf;
    std::int64_t feature = 0;
    // The split's single threshold or, for `kMember`, the members of its set.
    std::vector<double> values;
    bool nan_is_true = false;
    // The two children, as indices into `Ensemble::nodes`.
    std::size_t if_true = 0;
    std::size_t if_false = 0;
    // For a leaf, the pairs of a target index and the weight that the leaf contributes to it.
    std::vector<std::pair<std::int64_t, double>> weights;
  };

  std::vector<Node> nodes;
  std::vector<std::size_t> roots;
  std::int64_t targets = 1;
  std::vector<double> bases;  // The base score of each target, or empty for none.
  Aggregate aggregate = Aggregate::kSum;
};

// Returns the [rows, targets] scores of `ensemble` for float32 `features` of shape
// [rows, features]. Throws if a tree has a cycle, or refers to a feature or target that does not
// exist.
Value predict(const Ensemble& ensemble, Value features);

}  // namespace ingot::onnx
