// What the shaders for `fb::Frames` share.
#include "kernels/glsl/results.glsl"

FROZEN(10) uint kSamples = 0;
FROZEN(11) uint kFrames = 1;
FROZEN(12) uint kSize = 1;
FROZEN(13) uint kHop = 0;

uint start_of(uint frame) { return frame / kFrames * kSamples + frame % kFrames * kHop; }
