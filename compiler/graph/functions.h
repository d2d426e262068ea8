// The functions of op::Elementwise and op::Reduce. kernels/*/entries.def lists their types.
#pragma once

#include <ingot/type.h>

#include <initializer_list>
#include <string_view>

#include "compiler/graph/ops.h"

namespace ingot {
namespace fn {

inline constexpr Function kAdd{"add"};
inline constexpr Function kSub{"sub"};
inline constexpr Function kMul{"mul"};
inline constexpr Function kDiv{"div"};  // Integers round towards zero.
inline constexpr Function kRem{"rem"};  // Has the dividend's sign.
inline constexpr Function kMod{"mod"};  // Has the divisor's sign.
inline constexpr Function kPow{"pow"};
inline constexpr Function kSqrt{"sqrt"};
inline constexpr Function kExp{"exp"};
inline constexpr Function kLog{"log"};
inline constexpr Function kSigmoid{"sigmoid"};
inline constexpr Function kTanh{"tanh"};
inline constexpr Function kErf{"erf"};
inline constexpr Function kPrelu{"prelu"};  // (x, slope)
inline constexpr Function kHardSwish{"hard_swish"};
inline constexpr Function kSin{"sin"};
inline constexpr Function kCos{"cos"};
inline constexpr Function kTan{"tan"};
inline constexpr Function kAsin{"asin"};
inline constexpr Function kAcos{"acos"};
inline constexpr Function kAtan{"atan"};
inline constexpr Function kSinh{"sinh"};
inline constexpr Function kCosh{"cosh"};
inline constexpr Function kAsinh{"asinh"};
inline constexpr Function kAcosh{"acosh"};
inline constexpr Function kAtanh{"atanh"};

inline constexpr Function kBitAnd{"bit_and", Precision::kExact};
inline constexpr Function kBitOr{"bit_or", Precision::kExact};
inline constexpr Function kBitXor{"bit_xor", Precision::kExact};
inline constexpr Function kShiftLeft{"shift_left", Precision::kExact};
inline constexpr Function kShiftRight{"shift_right", Precision::kExact};

inline constexpr Function kMin{"min", Precision::kExact};
inline constexpr Function kMax{"max", Precision::kExact};
inline constexpr Function kClamp{"clamp", Precision::kExact};  // (x, low, high)
inline constexpr Function kAbs{"abs", Precision::kExact};
inline constexpr Function kSign{"sign", Precision::kExact};
inline constexpr Function kFloor{"floor", Precision::kExact};
inline constexpr Function kCeil{"ceil", Precision::kExact};
inline constexpr Function kRound{"round", Precision::kExact};  // Half to even.

inline constexpr Function kEqual{"equal", Precision::kExact, true};
inline constexpr Function kLess{"less", Precision::kExact, true};
inline constexpr Function kLessEqual{"less_equal", Precision::kExact, true};
inline constexpr Function kNot{"not", Precision::kExact, true};
inline constexpr Function kAnd{"and", Precision::kExact, true};
inline constexpr Function kOr{"or", Precision::kExact, true};
inline constexpr Function kXor{"xor", Precision::kExact, true};

// These mix types, and have builders of their own.
inline constexpr Function kSelect{"select", Precision::kMoves};
inline constexpr Function kCast{"cast", Precision::kExact};
inline constexpr Function kQuantizeEven{"quantize_even",
                                        Precision::kExact};  // (x, scale, zero point)
inline constexpr Function kQuantizeAway{"quantize_away", Precision::kExact};
inline constexpr Function kDequantize{"dequantize"};

// Reductions, with kMin and kMax.
inline constexpr Function kSum{"sum"};
inline constexpr Function kMean{"mean"};
inline constexpr Function kProd{"prod"};
inline constexpr Function kArgMin{"argmin", Precision::kExact};
inline constexpr Function kArgMax{"argmax", Precision::kExact};

}  // namespace fn

// Ingot's kernel of the name STEM_TYPE..., such as "elementwise_cast_f32_i32". The first gives null
// if there is none, and the second throws.
const Kernel* find_kernel_for(std::string_view stem, std::initializer_list<Type> types);
const Kernel& kernel_for(std::string_view stem, std::initializer_list<Type> types);

}  // namespace ingot
