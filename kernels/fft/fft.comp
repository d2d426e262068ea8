// The shader of the Fourier kernels. A workgroup transforms one line in shared memory, with a
// barrier after each stage. Integers round as in kernels/fft/complex.h and stages.h.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "kernels/glsl/operands.glsl"

const uint kComplex = 0, kReal = 1, kMerge = 2;
FROZEN(10) uint kKind = kComplex;
FROZEN(11) uint kLines = 1;
FROZEN(12) uint kStride = 0;
FROZEN(13) uint kLength = 0;
FROZEN(14) uint kPoints = 1;
FROZEN(15) uint kStages = 1;
// The offset of the radices in the parameter block, in words.
FROZEN(16) uint kRadicesAt = 0;
FROZEN(17) bool kIsInverse = false;

#ifdef BITS
#define Point ivec2
#define Number int
int load_number(uint operand, uint at) { return bitfieldExtract(int(load_narrow(operand, at, BITS / 8)), 0, BITS); }
Point wrapped(Point x) { return bitfieldExtract(x, 0, BITS); }
void store_point(uint at, Point x) {
  if (BITS == 16) {
    store(at, bitfieldInsert(uint(x.x), uint(x.y), 16, 16));
  } else {
    store(2 * at, uint(x.x));
    store(2 * at + 1, uint(x.y));
  }
}
// Returns a * b + c * d in the fixed-point format, with halves rounded up. `sign` applies to c * d.
int dot2(int a, int b, int sign, int c, int d) {
  if (BITS == 16) return a * b + sign * c * d + (1 << 14) >> 15;
  ivec2 high, low;
  imulExtended(ivec2(a, c), ivec2(b, d), high, low);
  if (sign < 0) {
    high.y = ~high.y + int(low.y == 0);
    low.y = -low.y;
  }
  uint first, second;
  const uint sum = uaddCarry(uaddCarry(uint(low.x), uint(low.y), first), 1u << 30, second);
  return (high.x + high.y + int(first + second)) << 1 | int(sum >> 31);
}
Point shrunk(Point x, uint radix) {
  const int factor = int((1u << BITS - 1) - 1) / int(radix);
  x = wrapped(x);
  return Point(dot2(x.x, factor, 1, 0, 0), dot2(x.y, factor, 1, 0, 0));
}
Point half_sum(Point a, Point b) { return (wrapped(a) >> 1) + (wrapped(b) >> 1) + (a & b & 1); }
Point half_difference(Point a, Point b) { return (wrapped(a) >> 1) - (wrapped(b) >> 1) - (~a & b & 1); }
Point finished(Point x) { return x; }
#else
FROZEN(18) float kScale = 1;
#define Point vec2
#define Number float
float load_number(uint operand, uint at) { return load_float(operand, at); }
Point wrapped(Point x) { return x; }
void store_point(uint at, Point x) {
  store(2 * at, floatBitsToUint(x.x));
  store(2 * at + 1, floatBitsToUint(x.y));
}
float dot2(float a, float b, int sign, float c, float d) { return a * b + sign * c * d; }
Point shrunk(Point x, uint radix) { return x; }
Point half_sum(Point a, Point b) { return (a + b) / 2; }
Point half_difference(Point a, Point b) { return (a - b) / 2; }
Point finished(Point x) { return x * kScale; }
#endif

shared Point points[kPoints];

Point times(Point x, Point w) {
  x = wrapped(x);
  return Point(dot2(x.x, w.x, -1, x.y, w.y), dot2(x.x, w.y, 1, x.y, w.x));
}
Point scaled(Point x, Number factor) {
  x = wrapped(x);
  return Point(dot2(x.x, factor, 1, 0, 0), dot2(x.y, factor, 1, 0, 0));
}
Point turned(Point x) { return Point(-x.y, x.x); }
Point conjugate(Point x) { return Point(x.x, -x.y); }

uint radix_of(uint stage) { return load_narrow(kParams, 2 * kRadicesAt + stage, 2) & 0xFFFF; }
Point entry(uint at) { return Point(load_number(1, 2 * at), load_number(1, 2 * at + 1)); }
Point input_point(uint at) {
  const uint first = group_index() * kStride + 2 * at;
  return Point(2 * at < kLength ? load_number(0, first) : 0, 2 * at + 1 < kLength ? load_number(0, first + 1) : 0);
}

// Runs the butterfly at point `at`. `table` is where its stage's entries start.
void butterfly(uint at, uint radix, uint span, uint table) {
  Point x[5];
  [[unroll]] for (uint q = 0; q < 5; ++q) {
    x[q] = q < radix ? shrunk(points[at + q * span], radix) : Point(0);
    if (q != 0 && q < radix) x[q] = times(x[q], entry(table + radix + (q - 1) * span + at % span));
  }
  const Point first = x[0], root = entry(table + 1);
  if (radix == 2) {
    x[0] = first + x[1];
    x[1] = first - x[1];
  } else if (radix == 3) {
    const Point sum = x[1] + x[2], middle = first - half_sum(sum, Point(0));
    const Point side = turned(scaled(x[1] - x[2], root.y));
    x = Point[](first + sum, middle + side, middle - side, x[3], x[4]);
  } else if (radix == 4) {
    const Point even = first + x[2], middle = first - x[2], odd = x[1] + x[3];
    const Point side = turned(kIsInverse ? x[1] - x[3] : x[3] - x[1]);
    x = Point[](even + odd, middle + side, even - odd, middle - side, x[4]);
  } else {
    const Point outer = x[1] + x[4], outer_gap = x[1] - x[4], inner = x[2] + x[3], inner_gap = x[2] - x[3];
    const Point second = entry(table + 2);
    const Point near = first + scaled(outer, root.x) + scaled(inner, second.x);
    const Point near_side = turned(scaled(outer_gap, root.y) + scaled(inner_gap, second.y));
    const Point far = first + scaled(outer, second.x) + scaled(inner, root.x);
    const Point far_side = turned(scaled(outer_gap, second.y) - scaled(inner_gap, root.y));
    x = Point[](first + outer + inner, near + near_side, far + far_side, far - far_side, near - near_side);
  }
  [[unroll]] for (uint q = 0; q < 5; ++q) {
    if (q < radix) points[at + q * span] = x[q];
  }
}

// Returns point `at` as the first stage takes it. For a radix without a butterfly, returns that
// stage's result instead.
Point first_point(uint at) {
  const uint radix = radix_of(0), apart = kPoints / radix;
  uint first = 0;
  for (uint stage = 1, digits = at / radix; stage < kStages; digits /= radix_of(stage++))
    first = first * radix_of(stage) + digits % radix_of(stage);
  if (radix >= 2 && radix <= 5) return input_point(first + at % radix * apart);
  Point sum = Point(0);
  for (uint q = 0; q < radix; ++q) sum += times(input_point(first + q * apart), entry(q * (at % radix) % radix));
  return sum;
}

void merge() {
  const uint line = group_index() * kPoints;
  for (uint k = gl_LocalInvocationIndex; 2 * k <= kPoints; k += kGroupSize) {
    const Point low = input_point(k), high = input_point(kPoints - k);
    if (k == 0) {
      store_point(line, finished(shrunk(Point(low.x + high.x, low.x - high.x), 2)));
      continue;
    }
    const Point a = shrunk(low, 2), b = shrunk(conjugate(high), 2), odd = times(a - b, entry(k));
    if (2 * k != kPoints) store_point(line + k, finished(a + b + odd));
    store_point(line + kPoints - k, finished(conjugate(a + b - odd)));
  }
}

void split(uint table) {
  const uint line = group_index() * (kPoints + 1);
  for (uint k = gl_LocalInvocationIndex; 2 * k <= kPoints; k += kGroupSize) {
    const Point a = shrunk(points[k], 2);
    if (k == 0) {
      store_point(line, Point(a.x + a.y, 0));
      store_point(line + kPoints, Point(a.x - a.y, 0));
      continue;
    }
    const Point b = shrunk(conjugate(points[kPoints - k]), 2), odd = times(a - b, entry(table + k));
    if (2 * k != kPoints) store_point(line + k, half_sum(a + b, odd));
    store_point(line + kPoints - k, Point(half_difference(a + b, odd).x, half_difference(odd, a + b).y));
  }
}

void main() {
  if (group_index() >= kLines) return;
  if (kKind == kMerge) {
    merge();
    return;
  }
  for (uint at = gl_LocalInvocationIndex; at < kPoints; at += kGroupSize) points[at] = first_point(at);
  barrier();
  uint table = 0;
  for (uint stage = 0, span = 1; stage < kStages; ++stage) {
    const uint radix = radix_of(stage), count = radix >= 2 && radix <= 5 ? kPoints / radix : 0;
    for (uint j = gl_LocalInvocationIndex; j < count; j += kGroupSize)
      butterfly(j / span * span * radix + j % span, radix, span, table);
    barrier();
    table += radix + (radix - 1) * span;
    span *= radix;
  }
  if (kKind == kReal) {
    split(table);
    return;
  }
  for (uint at = gl_LocalInvocationIndex; at < kPoints; at += kGroupSize)
    store_point(group_index() * kPoints + at, points[at]);
}
