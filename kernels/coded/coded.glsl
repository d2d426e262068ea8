// What the shaders for coded weights share: the shape of the convolution.
#include "kernels/glsl/operands.glsl"
#include "kernels/glsl/window.glsl"

FROZEN(10) uint kGroups = 1;
FROZEN(11) uint kInputs = 1;
FROZEN(12) uint kOutputs = 1;
FROZEN(13) bool kHasBias = false;
// The columns of one matrix of weights, and its size in bytes.
FROZEN(14) uint kMatrixColumns = 1;
FROZEN(15) uint kMatrixBytes = 1;

const uint kChannels = kGroups * kOutputs;
const uint kTaps = kRowsTaps * kColumnsTaps;
