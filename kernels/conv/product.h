// The two convolutions. Each is the portable definition beside the outer loops that feed the matrix
// micro-kernels.
#pragma once

#include "kernels/conv/patches.h"
#include "kernels/conv/variants.h"

namespace ingot::kernels::conv {

// Some output pixels and channels of one group.
struct Tile {
  const fb::Conv& p;
  Patches patches;
  Layout layout;
  Range pixels;
  Range outputs;
  // Where the group starts among the input's channels, the weights and the output's channels.
  std::size_t first_input;
  std::size_t first_weight;
  std::uint32_t first_output;
  std::size_t output_stride;

  [[gnu::always_inline]] Problem problem(std::span<std::byte> scratch) const {
    return {layout, *p.window(), p.inputs(), p.groups(), scratch.size()};
  }
};

void convolve_floats(const Call& call, const Tile& tile);
void convolve_int8(const Call& call, const Tile& tile);

}  // namespace ingot::kernels::conv
