// The GLSL version of kernels/layout/walk.h, which maps a linear position to an offset in each of
// three operands. Each axis has a count and three strides. Here the axes are innermost first.
#ifndef INGOT_WALK_GLSL
#define INGOT_WALK_GLSL
#include "kernels/glsl/operands.glsl"

FROZEN(100) uint kWalkRank = 1;
FROZEN_ARRAY(110, kWalkCounts);
FROZEN_ARRAY(120, kWalkA);
FROZEN_ARRAY(130, kWalkB);
FROZEN_ARRAY(140, kWalkC);

// Returns the element offset of `position` in each of the three operands. Negative strides work
// because the unsigned arithmetic wraps around.
uvec3 offsets_at(uint position) {
  uvec3 offsets = uvec3(0);
  [[unroll]] for (uint axis = 0; axis < kWalkRank; ++axis) {
    const uint along = axis + 1 < kWalkRank ? position % kWalkCounts[axis] : position;
    offsets += along * uvec3(kWalkA[axis], kWalkB[axis], kWalkC[axis]);
    position /= kWalkCounts[axis];
  }
  return offsets;
}

#endif
