// The shader for the tree ensembles of forest.fbs. Each invocation sums one target for one row. It
// emulates float64 addition, so its results have exactly the same bits as the CPU's.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "kernels/glsl/float64.glsl"
#include "kernels/glsl/float_math.glsl"
#include "kernels/glsl/results.glsl"

const uint kGroveTrees = 8, kWide = ~0u;
FROZEN(10) uint kFeatures = 1;
FROZEN(11) uint kTargets = 1;
FROZEN(12) uint kColumnBits = 1;
FROZEN(13) uint kGroves = 0;
FROZEN(14) uint kLastLeafRow = 0;
// The offsets of the forest's arrays in the parameter block, in words.
FROZEN(15) uint kNodesAt = 0;
FROZEN(16) uint kGrovesAt = 0;
FROZEN(17) uint kBasesAt = 0;
FROZEN(18) uint kLeavesAt = 0;

uint rank_in(uint row, uint column) {
  const float x = load_float(0, row * kFeatures + (column - 1) / 2);
  return is_nan(x) ? (column % 2 == 0 ? ~0u : 0) : uint(key_of(x)) + kSignBit;
}

// Descends one tree from `node` for input `row`, by at most `depth` levels. Returns the `value`
// field of the node where the descent ends.
uint walk(uint row, uint node, uint depth) {
  for (uint link; depth != 0 && (link = load(kParams, kNodesAt + 2 * node + 1)) != 0; --depth) {
    const uint column = link & (1u << kColumnBits) - 1;
    node += (link >> kColumnBits) + uint(rank_in(row, column) > load(kParams, kNodesAt + 2 * node));
  }
  return load(kParams, kNodesAt + 2 * node);
}

uvec2 result_at(uint index) {
  const uint target = index % kTargets;
  Float64 total = float64_of(load(kParams, kBasesAt + target));
  for (uint at = kGrovesAt; at < kGrovesAt + 3 * kGroves; at += 3) {
    const uint root = load(kParams, at), depth = load(kParams, at + 1), adds_to = load(kParams, at + 2);
    if (adds_to != kWide && adds_to != target) continue;
    // Keep the CPU's order of additions. A wide grove adds each leaf directly to the total. Any
    // other grove sums its eight leaves first, and then adds that sum to the total.
    Float64 sum = adds_to == kWide ? total : float64_of(0);
    for (uint tree = 0; tree < kGroveTrees; ++tree) {
      uint leaf = walk(index / kTargets, root + tree, depth);
      if (adds_to == kWide) leaf = load(kParams, kLeavesAt + min(leaf, kLastLeafRow) * kTargets + target);
      sum = add(sum, float64_of(leaf));
    }
    total = adds_to == kWide ? sum : add(total, sum);
  }
  return uvec2(float32_of(total), 0);
}
