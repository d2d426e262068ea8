// The GLSL version of kernels/layout/lines.h. It views a tensor as [outer][kCount][kInner]. A line
// is the `kCount` elements along the middle axis, and there are `kLines` lines.
#ifndef INGOT_LINES_GLSL
#define INGOT_LINES_GLSL
#include "kernels/glsl/operands.glsl"

FROZEN(170) uint kLines = 1;
FROZEN(171) uint kCount = 1;
FROZEN(172) uint kInner = 1;

uint place_in(uint line, uint i) { return (line / kInner * kCount + i) * kInner + line % kInner; }

#endif
