// The shader for one band of a reduction that is split into bands (see accumulate.fbs). It also
// runs `reduce_qsum_i8`, as a reduction that has a single band.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "kernels/glsl/lines.glsl"
#include "kernels/glsl/results.glsl"
#include "kernels/pool/rules.glsl"

const uint kTotals = 3;
FROZEN(10) uint kDone = 0;
FROZEN(11) uint kTotal = 1;
FROZEN(12) uint kChunk = 0;

uvec2 result_at(uint line) {
  const uint start = !kIsInt8 && kChunk != 0 ? start_total() | kSignBit : start_total();
  uvec2 totals = uvec2(start);
  if (kDone != 0) totals = uvec2(load_integer(kTotals, line, !kIsInt8));
  for (uint i = 0; i < kCount; ++i) {
    totals.x = fold_in(totals.x, place_in(line, i));
    if (!kIsInt8 && kChunk != 0 && (kDone + i + 1) % max(kChunk, 1) == 0)
      totals = uvec2(start, fold_floats(totals.y, totals.x));
  }
  if (kDone + kCount != kTotal) return totals;
  if (kIsInt8 && kFold == kFoldSum) return uvec2(requantize(ivec4(totals.x), uvec4(0), 1), 0);
  return uvec2(finish_total(kIsInt8 ? totals.x : fold_floats(totals.y, totals.x), kTotal), 0);
}
