// The functions that operations apply. Each name, apart from "bit_cast", is that of a function in
// kernels/*/entries.def, which also lists the element types that the function supports.
#pragma once

#include "compiler/ir/attributes.h"

namespace ingot::fn {

inline constexpr Function kAdd{"add"};
inline constexpr Function kSub{"sub"};
inline constexpr Function kMul{"mul"};
inline constexpr Function kDiv{"div"};  // Integer division rounds towards zero.
inline constexpr Function kRem{"rem"};  // The remainder has the dividend's sign.
inline constexpr Function kMod{"mod"};  // The remainder has the divisor's sign.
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
inline constexpr Function kRound{"round", Precision::kExact};  // Ties round to even.

inline constexpr Function kEqual{"equal", Precision::kExact, true};
inline constexpr Function kLess{"less", Precision::kExact, true};
inline constexpr Function kLessEqual{"less_equal", Precision::kExact, true};
inline constexpr Function kNot{"not", Precision::kExact, true};
inline constexpr Function kAnd{"and", Precision::kExact, true};
inline constexpr Function kOr{"or", Precision::kExact, true};
inline constexpr Function kXor{"xor", Precision::kExact, true};

// These functions have operands or results of different types, so they have their own builders in
// compiler/ops/elementwise.h.
inline constexpr Function kSelect{"select", Precision::kMoves};
inline constexpr Function kBitCast{"bit_cast", Precision::kMoves};
inline constexpr Function kCast{"cast", Precision::kExact};
inline constexpr Function kReversibleCast{"cast", Precision::kExact, false, true};
inline constexpr Function kQuantizeEven{"quantize_even",
                                        Precision::kExact};  // (x, scale, zero point)
inline constexpr Function kQuantizeAway{"quantize_away", Precision::kExact};
inline constexpr Function kDequantize{"dequantize"};

// These functions are reductions. `kMin` and `kMax` can be used as reductions too.
inline constexpr Function kSum{"sum"};
inline constexpr Function kMean{"mean"};
inline constexpr Function kProd{"prod"};
inline constexpr Function kArgMin{"argmin", Precision::kExact};
inline constexpr Function kArgMax{"argmax", Precision::kExact};

// These functions serve quantised arithmetic. `kRescale` and `kOverRoot` work on int32, and
// kernels/elementwise/quantized.h defines them.
inline constexpr Function kSquaredDifference{"squared_difference"};
inline constexpr Function kRescale{"rescale", Precision::kExact};     // (x, multiplier, shift)
inline constexpr Function kOverRoot{"over_root", Precision::kExact};  // (x, square, shift)

// These, `kSigmoid` and `kTanh` are the functions of `op::Interpolate`.
inline constexpr Function kTable{"table"};
inline constexpr Function kSoftmax{"softmax"};

// The fused gate arithmetic of LSTM and GRU layers, for `op::Gates`.
inline constexpr Function kLstmCell{"lstm_cell"};
inline constexpr Function kLstmHidden{"lstm_hidden"};
inline constexpr Function kGru{"gru"};

}  // namespace ingot::fn
