// The fourth input of a float product, which `fuse_residuals` gives it.
#pragma once

#include "compiler/program/split.h"
#include "kernels/matmul/cuts.h"

namespace ingot {

// Says whether there is one.
inline bool lower_residual(Lowering& to, const Node& node, Operands& inputs) {
  if (node.inputs.size() < 4) return false;
  inputs.resize(kernels::matmul::kResidual);
  inputs.emplace_back(to.access(node.inputs[3]));
  return true;
}

inline SharedRows with_residual(const Node& node, SharedRows rows) {
  if (rows && node.inputs.size() == 4) rows->inputs[kernels::matmul::kResidual] = rows->output;
  return rows;
}

}  // namespace ingot
