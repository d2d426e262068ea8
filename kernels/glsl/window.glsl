// window.h: where the taps of an output pixel are. Pixels count through the whole batch.
#ifndef INGOT_WINDOW_GLSL
#define INGOT_WINDOW_GLSL
#include "kernels/glsl/operands.glsl"

#define FROZEN_SWEEP(id, name)                                                          \
  FROZEN(id) uint name##Input = 1; FROZEN(id + 1) uint name##Output = 1;                \
  FROZEN(id + 2) uint name##Taps = 1; FROZEN(id + 3) uint name##Stride = 1;             \
  FROZEN(id + 4) uint name##Dilation = 1; FROZEN(id + 5) uint name##Before = 0
FROZEN_SWEEP(150, kRows);
FROZEN_SWEEP(160, kColumns);

// A position before the image wraps around, and so is beyond it too.
uvec4 row_under(uvec4 pixels, uint tap) {
  return pixels / kColumnsOutput % kRowsOutput * kRowsStride + tap * kRowsDilation - kRowsBefore;
}
uvec4 column_under(uvec4 pixels, uint tap) {
  return pixels % kColumnsOutput * kColumnsStride + tap * kColumnsDilation - kColumnsBefore;
}

// The input's pixels under one tap, or zero where that is padding.
uvec4 pixels_under(uvec4 pixels, uint y, uint x, out bvec4 are_on_image) {
  const uvec4 rows = row_under(pixels, y);
  const uvec4 columns = column_under(pixels, x);
  are_on_image = mix(bvec4(false), lessThan(rows, uvec4(kRowsInput)),
                     lessThan(columns, uvec4(kColumnsInput)));
  const uvec4 images = pixels / (kRowsOutput * kColumnsOutput);
  return mix(uvec4(0), (images * kRowsInput + rows) * kColumnsInput + columns, are_on_image);
}

#endif
