// The gather shader. Each invocation writes one 32-bit word of the output, copying it in units of
// `kUnitBytes`. A unit is the largest size, up to a word, that always comes from a single look-up
// and never straddles two words of the table.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "kernels/glsl/operands.glsl"

const uint kTable = 0, kIndices = 1;

FROZEN(10) uint kUnitBytes = 4;
FROZEN(11) uint kUnits = 1;
FROZEN(12) uint kUnitsPerRow = 1;
FROZEN(13) uint kUnitsPerLookup = 1;
FROZEN(14) uint kLookupsPerTable = 1;
FROZEN(15) uint kOuter = 1;
FROZEN(16) bool kWraps = true;
FROZEN(17) bool kIndicesAreInt64 = false;
FROZEN(18) uint kDepth = 1;
FROZEN_ARRAY(20, kExtents);

uint gather_unit(uint unit) {
  const uint lookup = unit / kUnitsPerLookup;
  const uint table = lookup / kLookupsPerTable;
  const uint first = (table / kOuter * kLookupsPerTable + lookup % kLookupsPerTable) * kDepth;
  uint row = table;
  [[unroll]] for (uint axis = 0; axis < kDepth; ++axis) {
    row = row * kExtents[axis] +
          load_index(kIndices, first + axis, kIndicesAreInt64, kExtents[axis], kWraps);
  }
  return load_narrow(kTable, row * kUnitsPerRow + unit % kUnitsPerRow, kUnitBytes);
}

void main() {
  const uint units_per_word = 4 / kUnitBytes;
  const uint first = invocation_index() * units_per_word;
  if (first >= kUnits) return;
  uint word = 0;
  [[unroll]] for (uint i = 0; i < units_per_word; ++i) {
    const uint unit = gather_unit(min(first + i, kUnits - 1));
    word |= (unit & ~0u >> (32 - 8 * kUnitBytes)) << (8 * kUnitBytes * i);
  }
  store(invocation_index(), word);
}
