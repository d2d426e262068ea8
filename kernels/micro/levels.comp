// The shader for the functions of kernels/micro/levels.h, whose arithmetic it repeats.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "kernels/glsl/int64.glsl"
#include "kernels/glsl/results.glsl"

const uint kRoot = 0, kNoise = 1, kSubtract = 2, kGain = 3, kLog = 4;
FROZEN(10) uint kFunction = kRoot;
FROZEN(11) uint kChannels = 1;
FROZEN(12) uint kShift = 0;
FROZEN(13) uint kScale = 0;
FROZEN(14) uint kMultiplier = 0;
FROZEN(15) int kZeroPoint = 0;
// The offset of `fb::Noise` in the parameter block, in words.
FROZEN(16) uint kNoiseAt = 0;

uvec2 product(uint a, uint b) { return multiply64(uvec2(a, 0), uvec2(b, 0)); }
uint noise_byte(int field) { return bitfieldExtract(load(kParams, kNoiseAt + 5), 8 * field, 8); }

uint rounded_root(uvec2 x) {
  uint root = 0;
  for (uint bit = 1u << 31; bit != 0; bit >>= 1) {
    if (!is_below(x, product(root | bit, root | bit))) root |= bit;
  }
  const bool is_nearer_next = is_below(add64(product(root, root), uvec2(root, 0)), x);
  return root + uint(is_nearer_next && root != 0xFFFF && root != 0xFFFFFFFF);
}

uint estimate_after(uint index) {
  const uint weights = kNoiseAt + index % kChannels % 2 * 2;
  uint estimate = load(1, index % kChannels);
  for (uint at = index % kChannels; at <= index; at += kChannels) {
    const uint level = load(0, at) << noise_byte(1) % 32;
    const uvec2 sum = add64(product(level, load(kParams, weights)), product(estimate, load(kParams, weights + 1)));
    estimate = shift_right64(sum, noise_byte(0) % 64).x;
    if (noise_byte(2) != 0) estimate = min(estimate, level);
  }
  return estimate;
}

uint without_noise(uint level, uint estimate) {
  const uint extra = noise_byte(1) % 32, fine = level << extra;
  const uint least = shift_right64(product(level, load(kParams, kNoiseAt + 4)), noise_byte(0) % 64).x;
  return max(fine - min(estimate, fine) >> extra, least);
}

int gain_for(uint estimate) {
  if (estimate < 2) return load_int16(2, estimate);
  const uint parabola = 4 * findMSB(estimate) - 2;
  const int within = int(estimate << 31 - findMSB(estimate) >> 21 & 0x3FF);
  const int slope = (load_int16(2, parabola + 2) * within >> 5) + load_int16(2, parabola + 1) * 32;
  return bitfieldExtract(load_int16(2, parabola) + (slope * within + (1 << 14) >> 15), 0, 16);
}

uint scaled_log(uint x) {
  if (x <= 1) return 0;
  const uint fraction = x << 31 - findMSB(x) >> 15 & 0xFFFF;
  const int low = load_int16(1, fraction >> 9), high = load_int16(1, (fraction >> 9) + 1);
  const uint binary = (findMSB(x) << 16) + fraction + low + ((high - low) * int(fraction % 512) >> 16);
  const uint natural = shift_right64(add64(product(45426, binary), uvec2(1 << 15, 0)), 16).x;
  return min(kScale * natural + (1 << 15) >> 16, 32767);
}

uvec2 result_at(uint index) {
  if (kFunction == kRoot) {
    const uint root = rounded_root(uvec2(load(0, 2 * index), load(0, 2 * index + 1)));
    return uvec2(root >> (load_int16(1, index / kChannels) & 31), 0);
  }
  if (kFunction == kNoise) return uvec2(estimate_after(index), 0);
  const uint level = load(0, index);
  if (kFunction == kSubtract) return uvec2(without_noise(level, load(1, index)), 0);
  if (kFunction == kGain) {
    const uint x = shift_right64(product(level, uint(gain_for(load(1, index)))), kShift % 64).x;
    return uvec2(x < 2 << 12 ? x * x >> 20 : (x >> 6) - (1 << 6), 0);
  }
  const uint logarithm = scaled_log(level << kShift % 32);
  if (kResultBytes == 2) return uvec2(logarithm, 0);
  const uint steps = shift_right64(add64(product(logarithm, kMultiplier), uvec2(1 << 23, 0)), 24).x;
  return uvec2(min(int(steps) + kZeroPoint, 127), 0);
}
