// Lowers the residual of a float matmul or convolution. The residual is an optional fourth input,
// attached by `fuse_residuals`, that the kernel adds to its result.
#pragma once

#include "compiler/program/split.h"
#include "kernels/matmul/cuts.h"

namespace ingot {

// Puts the node's residual, if it has one, in its slot of `inputs`. Returns whether it has one.
inline bool lower_residual(Lowering& to, const Node& node, Operands& inputs) {
  if (node.inputs.size() < 4) return false;
  inputs.resize(kernels::matmul::kResidual);
  inputs.emplace_back(to.access(node.inputs[3]));
  return true;
}

// Records in `rows` that the node's residual, if any, splits into rows exactly as the output does.
inline SharedRows with_residual(const Node& node, SharedRows rows) {
  if (rows && node.inputs.size() == 4) rows->inputs[kernels::matmul::kResidual] = rows->output;
  return rows;
}

}  // namespace ingot
