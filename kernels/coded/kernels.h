// Declares the functions that compute the kernels which coded.fbs specifies.
#pragma once

#include "kernels/coded/loops.h"

namespace ingot::kernels::coded {

// Each computes one tile. That of a depthwise step has all the channels of its pixels.
void convolve_floats(const Call& call, const fb::Coded& p, const conv::Tile& tile);
void filter_floats(const Call& call, const fb::Coded& p, const conv::Tile& tile);
void convolve_int4(const Call& call, const fb::Coded& p, const conv::Tile& tile);
void filter_int4(const Call& call, const fb::Coded& p, const conv::Tile& tile);

// Has `convolve` compute `tile` a slab of `columns` at a time. `decode` writes the weights of a
// range of columns to the start of the scratch, where they take at most `slab_bytes`.
template <typename Decode, typename Convolve>
void for_each_slab(const Call& call, const conv::Tile& tile, std::uint32_t columns,
                   std::size_t slab_bytes, Decode decode, Convolve convolve) {
  Call decoded = call;
  decoded.inputs[1] = call.scratch.data();
  decoded.scratch = call.scratch.subspan(slab_bytes);
  conv::Tile part = tile;
  part.first_weight = 0;
  for (std::uint32_t first = tile.outputs.begin; first < tile.outputs.end; first += columns) {
    part.outputs = {0, std::min(columns, tile.outputs.end - first)};
    part.first_output = tile.first_output + first;
    decode(Range{first, first + part.outputs.end});
    convolve(decoded, part);
  }
}

// Returns the index of the tile's group.
inline std::uint32_t group_of(const conv::Tile& tile) {
  return tile.first_output / tile.p.outputs();
}

}  // namespace ingot::kernels::coded
