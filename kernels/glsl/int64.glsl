// Emulates 64-bit integers as a `uvec2`, with the low word in `x` and the high word in `y`.
// Arithmetic wraps around on overflow.
#ifndef INGOT_INT64_GLSL
#define INGOT_INT64_GLSL

uvec2 widen(int x) { return uvec2(x, x >> 31); }
bool is_negative(uvec2 x) { return int(x.y) < 0; }
// Returns whether a < b as unsigned numbers. `is_less` is the signed comparison.
bool is_below(uvec2 a, uvec2 b) { return a.y != b.y ? a.y < b.y : a.x < b.x; }
bool is_less(uvec2 a, uvec2 b) { return a.y != b.y ? int(a.y) < int(b.y) : a.x < b.x; }

uvec2 add64(uvec2 a, uvec2 b) {
  uint carry;
  const uint low = uaddCarry(a.x, b.x, carry);
  return uvec2(low, a.y + b.y + carry);
}
uvec2 negate64(uvec2 x) { return add64(~x, uvec2(1, 0)); }
uvec2 magnitude64(uvec2 x) { return is_negative(x) ? negate64(x) : x; }

uvec2 multiply64(uvec2 a, uvec2 b) {
  uint high, low;
  umulExtended(a.x, b.x, high, low);
  return uvec2(low, high + a.x * b.y + a.y * b.x);
}

// Both shifts are logical, so they fill with zeros. `bits` must be from 0 to 63.
uvec2 shift_left64(uvec2 x, uint bits) {
  const uint n = bits % 32;
  return bits < 32 ? uvec2(x.x << n, x.y << n | x.x >> 1 >> 31 - n) : uvec2(0, x.x << n);
}
uvec2 shift_right64(uvec2 x, uint bits) {
  const uint n = bits % 32;
  return bits < 32 ? uvec2(x.x >> n | x.y << 1 << 31 - n, x.y >> n) : uvec2(x.y >> n, 0);
}

// Returns the position of the highest set bit of `x`, which must not be zero.
int top_bit64(uvec2 x) { return x.y != 0 ? 32 + findMSB(x.y) : findMSB(x.x); }

// Divides unsigned numbers, and puts the remainder in `rest`. `divisor` must be from 1 to 2^63. The
// loop always runs 64 times.
uvec2 divide64(uvec2 dividend, uvec2 divisor, out uvec2 rest) {
  rest = uvec2(0);
  for (uint i = 0; i < 64; ++i) {
    rest = shift_left64(rest, 1) | uvec2(dividend.y >> 31, 0);
    dividend = shift_left64(dividend, 1);
    if (!is_below(rest, divisor)) {
      rest = add64(rest, negate64(divisor));
      dividend.x |= 1;
    }
  }
  return dividend;
}

#endif
