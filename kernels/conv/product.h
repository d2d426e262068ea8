// Computes one tile of a float32 or an int8 convolution. Each function chooses between the portable
// definition and the outer loops that feed the matmul micro-kernels.
#pragma once

#include "kernels/conv/patches.h"
#include "kernels/conv/variants.h"
#include "kernels/mcu/paths.h"

namespace ingot::kernels::conv {

// A unit of work: a range of output pixels and a range of output channels within one group.
struct Tile {
  const fb::Conv& p;
  Patches patches;
  Layout layout;
  Range pixels;
  Range outputs;
  // The offsets of the group's first input channel, first weight and first output channel.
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
// The variant for a microcontroller. It returns false, having written nothing, if it cannot take
// the tile.
bool convolve_int8_on_mcu(const Call& call, const Tile& tile);

inline void convolve_any_int8(const Call& call, const Tile& tile) {
  if constexpr (mcu::kHasVariant) {
    if (call.isa == mcu::kIsa && convolve_int8_on_mcu(call, tile)) return;
    mcu::enter(mcu::Path::kPortableConv);
  }
  convolve_int8(call, tile);
}

}  // namespace ingot::kernels::conv
