// The shader for float32 softmax and log-softmax. Each invocation normalises one whole line.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "kernels/glsl/lines.glsl"
#include "kernels/glsl/float_math.glsl"

FROZEN(10) bool kLog = false;

void main() {
  const uint line = invocation_index();
  if (line >= kLines) return;
  float top = load_float(0, place_in(line, 0));
  for (uint i = 1; i < kCount; ++i) top = at_least(top, load_float(0, place_in(line, i)));
  float sum = 0;
  for (uint i = 0; i < kCount; ++i) sum += exponential(load_float(0, place_in(line, i)) - top);
  const float log_sum = logarithm(sum);
  for (uint i = 0; i < kCount; ++i) {
    precise const float below = load_float(0, place_in(line, i)) - top;
    store(place_in(line, i), bits_of(kLog ? below - log_sum : exponential(below) / sum));
  }
}
