// A 3 x 3 float convolution as two transforms around a batch of matrix products. A tile of 2 x 2
// outputs takes 16 products in place of 36, and 16 weights in place of 9. A tile of 4 x 4 takes 36
// in place of 144, and 36 weights. kernels/conv/winograd.fbs has the layouts.
#pragma once

#include "compiler/ops/conv.h"
#include "compiler/program/lowering.h"

namespace ingot {

bool suits_winograd(const Node& node, const op::Conv& op, std::uint32_t tile);
void lower_winograd(Lowering& to, const Node& node, const op::Conv& op);

}  // namespace ingot
