// The GLSL version of the interpolation in curves.h. The table is input 1.
#include "kernels/int16/rounding.glsl"

FROZEN(20) int kMultiplier = 0;
FROZEN(21) int kShift = 0;

int saturated(int x) { return clamp(x, -32768, 32767); }

// Interpolates in the table that starts at entry `first`.
int interpolate(uint first, int x) {
  const int below = load_int16(1, first + 256 + (x >> 7));
  const int slope = bitfieldExtract(load_int16(1, first + 257 + (x >> 7)) - below, 0, 16);
  return bitfieldExtract(below + (slope * (x & 127) + 64 >> 7), 0, 16);
}
