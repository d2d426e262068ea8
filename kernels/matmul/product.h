// The functions that compute one tile of a matrix product. Each contains the portable definition,
// and the outer loops that call the tuned variants.
#pragma once

#include "kernels/matmul/grid.h"

namespace ingot::kernels::matmul {

void multiply_floats(const Call& call, const fb::Matmul& p, const Grid& grid, const Tile& tile);
void multiply_int8(const Call& call, const fb::Matmul& p, const Grid& grid, const Tile& tile);
void multiply_int8_wide(const Call& call, const fb::Matmul& p, const Grid& grid, const Tile& tile);

}  // namespace ingot::kernels::matmul
