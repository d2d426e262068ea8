// Generic element values, for shaders whose element type is the specialisation constant `kType`. A
// `Value` holds either the bits of a float or an integer widened to int64. Once `kType` is fixed,
// the optimiser removes the code for the other types.
#ifndef INGOT_VALUES_GLSL
#define INGOT_VALUES_GLSL
#include "kernels/glsl/int64.glsl"
#include "kernels/glsl/float_math.glsl"
#include "kernels/glsl/operands.glsl"

#define Value uvec2

// A type's code is its size in bytes combined with these flags. The encoding must match `code_of`
// in compiler/program/recipe.cpp.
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

// Stores `x` as output element `index`. `kType` must be a type of 4 or 8 bytes.
void store_value(uint index, Value x) {
  store(kType % 16 / 4 * index, x.x);
  if (kType % 16 == 8) store(2 * index + 1, x.y);
}

float real(Value x) { return from_bits(x.x); }
Value value(float x) { return Value(bits_of(x), 0); }
Value value(bool x) { return Value(x, 0); }

// Wraps a 64-bit result to 32 bits and sign-extends it again, unless `kType` is int64.
Value wrapped(Value x) { return kIsInt64 ? x : widen(int(x.x)); }

bool precedes(Value a, Value b) {
  return kIsFloat ? is_less(real(a), real(b)) : kIsInt64 ? is_less(a, b) : int(a.x) < int(b.x);
}

// The values of `Operation` in kernels/math/operation.h, plus `kReplace`, which scatter uses to
// overwrite an element.
const uint kSum = 0, kMean = 1, kProduct = 2, kMin = 3, kMax = 4, kReplace = 5;

// Combines `a` and `b` with `operation`, as kernels/math/combine.h does on the CPU.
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
