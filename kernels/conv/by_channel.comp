// The shader for convolutions in which neighbouring output channels may read different input
// channels: depthwise convolutions, and those with small groups. Each invocation computes four
// consecutive channels (a quad) of `kPixels` pixels.
//
// `kIsRagged` is set for an int8 output whose number of channels is not a multiple of four. Each
// invocation then computes one 32-bit word of the output, which may span several pixels.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "kernels/matmul/product.glsl"
#include "kernels/glsl/window.glsl"

FROZEN(60) uint kPixels = 1;
FROZEN(61) bool kIsRagged = false;
// The numbers of input and output channels in one group, and the distance in elements from one
// group's weights to the next group's.
FROZEN(62) uint kInputs = 1;
FROZEN(63) uint kOutputs = 1;
FROZEN(64) uint kGroupStride = 0;
FROZEN(65) int kPadding = 0;
// Set for depthwise convolution, where a tap in the padding must add nothing even if its weight is
// infinite. Multiplying such a weight by a zero input would give NaN.
FROZEN(66) bool kSkipsPadding = false;

Quad load_inputs(uvec4 at) {
  if (kRunsInA) return load_run(kA, at.x);
  const bool is_one_input = !kIsRagged && (kOutputs % 4 == 0 || kOutputs == kN);
  return is_one_input ? Quad(load_a(at.x)) : load_quad_of_a(at);
}

void main() {
  const uint quads = (kN + 3) / 4;
  const uvec4 elements = min(4 * invocation_index() + uvec4(0, 1, 2, 3), kM * kN - 1);
  const uint first_pixel = invocation_index() / quads * kPixels;
  const uint first_channel = invocation_index() % quads * 4;
  if (kIsRagged ? 4 * invocation_index() >= kM * kN : first_pixel >= kM) return;
  const uvec4 channels = kIsRagged ? elements % kN : quad_at(first_channel);
  const uvec4 groups = channels / kOutputs;
  const uvec4 columns = kGroupStride != 0 ? groups * kGroupStride + columns_of_b(channels % kOutputs)
                                          : columns_of_b(channels);

  Quad sums[4] = {Quad(0), Quad(0), Quad(0), Quad(0)};
  for (uint tap = 0; tap < kRowsTaps * kColumnsTaps; ++tap) {
    uvec4 at[4];
    bvec4 are_on_image[4];
    [[unroll]] for (uint i = 0; i < kPixels; ++i) {
      const uvec4 pixels = kIsRagged ? elements / kN : uvec4(min(first_pixel + i, kM - 1));
      const uvec4 under = pixels_under(pixels, tap / kColumnsTaps, tap % kColumnsTaps, are_on_image[i]);
      at[i] = (under * (kN / kOutputs) + groups) * kInputs;
    }
    for (uint c = 0; c < kInputs; ++c) {
      const Quad weights = load_quad_of_b(columns + row_of_b(tap * kInputs + c));
      [[unroll]] for (uint i = 0; i < kPixels; ++i) {
        const Quad inputs = load_inputs(at[i] + c);
        sums[i] += kSkipsPadding ? mix(Quad(0), inputs * weights, are_on_image[i])
                                 : mix(Quad(kPadding), inputs, are_on_image[i]) * weights;
      }
    }
  }
#ifdef INT8
  if (kIsRagged) {
    store(invocation_index(), finish(sums[0], channels));
    return;
  }
#endif
  declare_both_views_written();
  [[unroll]] for (uint i = 0; i < kPixels; ++i) {
    if (first_pixel + i < kM) store_quad((first_pixel + i) * kN, first_channel, sums[i]);
  }
}
