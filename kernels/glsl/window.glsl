// The GLSL version of kernels/layout/window.h, which finds the input pixel under each tap of a
// convolution or pooling window. Pixels are numbered consecutively across the whole batch.
#ifndef INGOT_WINDOW_GLSL
#define INGOT_WINDOW_GLSL
#include "kernels/glsl/operands.glsl"

#define FROZEN_SWEEP(id, name)                                                          \
  FROZEN(id) uint name##Input = 1; FROZEN(id + 1) uint name##Output = 1;                \
  FROZEN(id + 2) uint name##Taps = 1; FROZEN(id + 3) uint name##Stride = 1;             \
  FROZEN(id + 4) uint name##Dilation = 1; FROZEN(id + 5) uint name##Before = 0
FROZEN_SWEEP(150, kRows);
FROZEN_SWEEP(160, kColumns);

// `row_under` and `column_under` return the input row or column under `tap` for four output pixels.
// A negative position wraps around to a large one, so one comparison detects padding on both sides.
uvec4 row_under(uvec4 pixels, uint tap) {
  return pixels / kColumnsOutput % kRowsOutput * kRowsStride + tap * kRowsDilation - kRowsBefore;
}
uvec4 column_under(uvec4 pixels, uint tap) {
  return pixels % kColumnsOutput * kColumnsStride + tap * kColumnsDilation - kColumnsBefore;
}

// Returns the index of the input pixel under tap (y, x) for each of four output `pixels`. Where the
// tap is in the padding, the index is zero and `are_on_image` is false.
uvec4 pixels_under(uvec4 pixels, uint y, uint x, out bvec4 are_on_image) {
  const uvec4 rows = row_under(pixels, y);
  const uvec4 columns = column_under(pixels, x);
  are_on_image = mix(bvec4(false), lessThan(rows, uvec4(kRowsInput)),
                     lessThan(columns, uvec4(kColumnsInput)));
  const uvec4 images = pixels / (kRowsOutput * kColumnsOutput);
  return mix(uvec4(0), (images * kRowsInput + rows) * kColumnsInput + columns, are_on_image);
}

#endif
