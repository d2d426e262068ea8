// The scatter shader. For each output element it searches all the updates, and applies in order
// those that target the element.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "kernels/glsl/results.glsl"
#include "kernels/glsl/values.glsl"

const uint kTable = 0, kIndices = 1, kUpdates = 2;
FROZEN(10) uint kOperation = kReplace;
FROZEN(11) uint kRows = 1;
FROZEN(12) uint kCount = 1;
FROZEN(13) uint kInner = 1;
FROZEN(14) bool kPerElement = false;
FROZEN(15) bool kWraps = true;
FROZEN(16) uint kDepth = 1;
FROZEN_ARRAY(20, kExtents);

uvec2 result_at(uint index) {
  Value element = load_value(kTable, index, kType);
  for (uint i = 0; i < kCount; ++i) {
    const uint update = (index / (kRows * kInner) * kCount + i) * kInner + index % kInner;
    const uint first = (kPerElement ? update : i) * kDepth;
    uint row = 0;
    [[unroll]] for (uint axis = 0; axis < kDepth; ++axis) {
      row = row * kExtents[axis] + load_index(kIndices, first + axis, true, kExtents[axis], kWraps);
    }
    if (row == index / kInner % kRows) element = combine(kOperation, element, load_value(kUpdates, update, kType));
  }
  return element;
}
