// A 3 x 3 float convolution as two transforms around 36 products, which need a quarter of the
// multiplications and four times the weights. kernels/conv/winograd.fbs has the layouts.
#pragma once

#include "compiler/lower/lowering.h"

namespace ingot {

bool suits_winograd(const Node& node, const op::Conv& op);
void lower_winograd(Lowering& to, const Node& node, const op::Conv& op);

}  // namespace ingot
