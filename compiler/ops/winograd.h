// Winograd's method, which computes a 3 x 3 float convolution as an input transform, a batch of
// matrix products and an output transform.
//
// A tile of 2 x 2 outputs takes 16 multiplications instead of 36, and each filter grows from 9
// weights to 16. A tile of 4 x 4 takes 36 multiplications instead of 144, and each filter grows to
// 36 weights. kernels/conv/winograd.fbs describes the layouts.
#pragma once

#include "compiler/ops/conv.h"
#include "compiler/program/lowering.h"

namespace ingot {

// Returns whether the convolution can and should use the method, with `tile` x `tile` outputs in a
// tile. A `tile` of zero disables the method.
bool suits_winograd(const Node& node, const op::Conv& op, std::uint32_t tile);
void lower_winograd(Lowering& to, const Node& node, const op::Conv& op);

}  // namespace ingot
