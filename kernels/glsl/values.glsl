// Elements of a type that is frozen in. A value is the bits of a float, or an integer as an int64;
// what a step does not need of that is dropped as dead code.
#ifndef INGOT_VALUES_GLSL
#define INGOT_VALUES_GLSL
#include "kernels/glsl/int64.glsl"
#include "kernels/glsl/float_math.glsl"
#include "kernels/glsl/operands.glsl"

#define Value uvec2

// A type is its size in bytes, with these flags. compiler/program/recipe.cpp is the other side.
const uint kSigned = 16, kFloat = 32, kBool = 64;
const uint kInt32 = 4 | kSigned, kFloat32 = 4 | kFloat;
FROZEN(8) uint kType = kFloat32;
const bool kIsFloat = (kType & kFloat) != 0;
const bool kIsInt64 = kType == (8 | kSigned);

Value load_value(uint operand, uint index, uint type) {
  const uint bytes = type % 16;
  if (bytes == 8) return Value(load(operand, 2 * index), load(operand, 2 * index + 1));
  const uint bits = load_narrow(operand, index, bytes) << 32 - 8 * bytes;
  if ((type & kSigned) != 0) return widen(int(bits) >> 32 - 8 * bytes);
  return Value((type & kBool) != 0 ? uint(bits != 0) : bits >> 32 - 8 * bytes, 0);
}

// For a type of 4 or 8 bytes.
void store_value(uint index, Value x) {
  store(kType % 16 / 4 * index, x.x);
  if (kType % 16 == 8) store(2 * index + 1, x.y);
}

float real(Value x) { return from_bits(x.x); }
Value value(float x) { return Value(bits_of(x), 0); }
Value value(bool x) { return Value(x, 0); }

// An int32 that has wrapped is extended again.
Value wrapped(Value x) { return kIsInt64 ? x : widen(int(x.x)); }

bool precedes(Value a, Value b) {
  return kIsFloat ? is_less(real(a), real(b)) : kIsInt64 ? is_less(a, b) : int(a.x) < int(b.x);
}

// operation.h, and a replacement.
const uint kSum = 0, kMean = 1, kProduct = 2, kMin = 3, kMax = 4, kReplace = 5;

// combine.h
Value combine(uint operation, Value a, Value b) {
  if (operation == kReplace) return b;
  if (kIsFloat) {
    precise const float result = operation == kMin       ? minimum(real(a), real(b))
                                 : operation == kMax     ? maximum(real(a), real(b))
                                 : operation == kProduct ? real(a) * real(b)
                                                         : real(a) + real(b);
    return value(result);
  }
  if (operation == kMin || operation == kMax) return precedes(a, b) == (operation == kMin) ? a : b;
  return wrapped(operation == kProduct ? multiply64(a, b) : add64(a, b));
}

#endif
