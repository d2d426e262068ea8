// The functions that compute one tile of a matrix product. Each contains the portable definition,
// and the outer loops that call the tuned variants.
#pragma once

#include "kernels/matmul/grid.h"

namespace ingot::kernels::matmul {

void multiply_floats(const Call& call, const fb::Matmul& p, const Grid& grid, const Tile& tile);
void multiply_int8(const Call& call, const fb::Matmul& p, const Grid& grid, const Tile& tile);
void multiply_int8_wide(const Call& call, const fb::Matmul& p, const Grid& grid, const Tile& tile);

// The variants for a microcontroller, with int8 or int32 results. They return false, having written
// nothing, if they cannot take the work. The second takes only the whole of a dense layer with one
// row. Such a step may be so small that it would otherwise spend most of its time on starting.
template <typename Result>
bool multiply_tile_on_mcu(const Call& call, const fb::Matmul& p, const Grid& grid,
                          const Tile& tile);
template <typename Result>
bool multiply_dense_on_mcu(const Call& call, Range tiles);

}  // namespace ingot::kernels::matmul
