// The shader for the embedding bags of bags.fbs. `kType` is the element type of the table.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "kernels/glsl/results.glsl"
#include "kernels/glsl/values.glsl"

const uint kTable = 0, kIndices = 1, kOffsets = 2, kWeights = 3;
FROZEN(10) uint kOperation = kSum;
FROZEN(11) uint kRows = 1;
FROZEN(12) uint kWidth = 1;
FROZEN(13) uint kCount = 1;
FROZEN(14) uint kOffsetCount = 1;
FROZEN(15) bool kIndicesAreInt64 = false;
FROZEN(16) bool kHasWeights = false;
FROZEN(17) bool kHasPadding = false;
FROZEN(18) int kPaddingLow = 0;
FROZEN(19) int kPaddingHigh = 0;
FROZEN(20) float kEmpty = 0;

uint load_offset(uint bag) {
  return bag < kOffsetCount ? load_index(kOffsets, bag, kIndicesAreInt64, kCount + 1, false) : kCount;
}

uvec2 result_at(uint index) {
  const uint begin = load_offset(index / kWidth), end = load_offset(index / kWidth + 1);
  if (end < begin) report_fault();
  Value total = Value(kOperation == kMax ? kInfinityBits | kSignBit : 0, 0);
  uint taken = 0;
  for (uint i = begin; i < end; ++i) {
    if (kHasPadding && load_integer(kIndices, i, kIndicesAreInt64) == ivec2(kPaddingLow, kPaddingHigh)) continue;
    const uint row = load_index(kIndices, i, kIndicesAreInt64, kRows, !kHasPadding);
    const Value stored = load_value(kTable, row * kWidth + index % kWidth, kType);
    const float element = kType == kFloat32 ? real(stored) : widen_float16(stored.x);
    total = combine(kOperation, total, value(kHasWeights ? element * load_float(kWeights, i) : element));
    ++taken;
  }
  return taken == 0 ? value(kEmpty) : kOperation == kMean ? value(real(total) / float(taken)) : total;
}
