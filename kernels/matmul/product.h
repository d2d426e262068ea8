// The products. Each is the portable definition beside the outer loops of its SIMD variants.
#pragma once

#include "kernels/matmul/grid.h"

namespace ingot::kernels::matmul {

void multiply_floats(const Call& call, const fb::Matmul& p, const Grid& grid, const Tile& tile);
void multiply_int8(const Call& call, const fb::Matmul& p, const Grid& grid, const Tile& tile);
void multiply_int8_wide(const Call& call, const fb::Matmul& p, const Grid& grid, const Tile& tile);

}  // namespace ingot::kernels::matmul
