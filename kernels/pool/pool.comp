// The shader for the maximum and mean pooling of pool.fbs.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "kernels/glsl/results.glsl"
#include "kernels/glsl/window.glsl"
#include "kernels/pool/rules.glsl"

FROZEN(10) uint kChannels = 1;
FROZEN(11) bool kCountsPadding = false;
FROZEN(12) uint kRowsAfter = 0;
FROZEN(13) uint kColumnsAfter = 0;

uvec2 result_at(uint index) {
  const uvec4 pixel = uvec4(index / kChannels);
  uint total = start_total();
  uint divisor = 0;
  for (uint tap = 0; tap < kRowsTaps * kColumnsTaps; ++tap) {
    const uint y = tap / kColumnsTaps, x = tap % kColumnsTaps;
    bvec4 is_on_image;
    const uint under = pixels_under(pixel, y, x, is_on_image).x;
    if (is_on_image.x) total = fold_in(total, under * kChannels + index % kChannels);
    const bool is_on_padding =
        row_under(pixel, y).x + kRowsBefore < kRowsBefore + kRowsInput + kRowsAfter &&
        column_under(pixel, x).x + kColumnsBefore < kColumnsBefore + kColumnsInput + kColumnsAfter;
    divisor += uint(kCountsPadding ? is_on_padding : is_on_image.x);
  }
  return uvec2(finish_total(total, max(divisor, 1)), 0);
}
