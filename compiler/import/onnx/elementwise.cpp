// Imports ONNX's elementwise operators: arithmetic, comparisons, casts and activations.
#include <cmath>

#include "compiler/import/activations.h"
#include "compiler/import/onnx/float64.h"
#include "compiler/import/onnx/operators.h"
#include "compiler/import/onnx/tensors.h"

namespace ingot::onnx {
namespace {

template <const Function& kFunction>
Outputs unary(Call& call) {
  return elementwise(kFunction, {call[0]});
}

template <const Function& kFunction>
Outputs binary(Call& call) {
  return elementwise(kFunction, {call[0], call[1]});
}

template <const Function& kFunction>
Outputs swapped(Call& call) {
  return elementwise(kFunction, {call[1], call[0]});
}

template <const Function& kFunction>
Outputs variadic(Call& call) {
  Value result = nullptr;
  for (const Value input : call.inputs())
    result = result != nullptr ? elementwise(kFunction, {result, input}) : input;
  return result;
}

Outputs mean(Call& call) {
  return divide(variadic<fn::kAdd>(call).values[0],
                scalar(call[0], static_cast<double>(call.inputs().size())));
}

Outputs modulo(Call& call) {
  return elementwise(call.flag("fmod") ? fn::kRem : fn::kMod, {call[0], call[1]});
}

// Raises an integer `base` to a float `exponent`. The result is truncated to an integer, so a
// float32 power that fell just short of a whole number would come out one too low. A whole exponent
// is therefore applied in integer arithmetic. Any other result is first raised to the nearest whole
// number if it is within the kernel's error of that number.
Value real_power_of_integers(Value base, Value exponent) {
  const Type type = base->element();
  const Value zero = scalar(exponent, 0);
  const Value whole = clamp(elementwise(fn::kRound, {exponent}), {0, 0x1p30F});
  const Value is_whole = elementwise(fn::kEqual, {whole, exponent});
  const Value exact = elementwise(fn::kPow, {base, cast(select(is_whole, whole, zero), type)});
  if (uniform_value(is_whole) == 1) return exact;
  const Value real = cast(base, Type::kFloat32);
  if (uniform_value(exponent) == 0.5)
    return broadcast_to(cast(elementwise(fn::kSqrt, {real}), type), exact->shape());
  const Value rough = elementwise(fn::kPow, {real, exponent});
  const Value nearest = elementwise(fn::kRound, {rough});
  const Value error = multiply(nearest, scalar(rough, 0x1p-20));
  const Value is_near = elementwise(fn::kLess, {subtract(nearest, rough), error});
  return select(is_whole, exact,
                cast(select(is_near, elementwise(fn::kMax, {nearest, rough}), rough), type));
}

Outputs power(Call& call) {
  const Value base = call[0];
  const std::optional<double> exponent = call[1]->count() == 1 && call[1]->rank() <= base->rank()
                                             ? uniform_value(call[1])
                                             : std::nullopt;
  if (exponent == 2) return multiply(base, base);
  if (exponent == 3) return multiply(multiply(base, base), base);
  if (!is_float(base->element()) && is_float(call[1]->element()))
    return real_power_of_integers(base, cast(call[1], Type::kFloat32));
  const Type type = is_float(call[1]->element()) ? Type::kFloat32 : base->element();
  const Value wide = cast(base, type);
  return cast(elementwise(fn::kPow, {wide, cast(call[1], type)}), base->element());
}

Outputs clip(Call& call) {
  Value x = call[0];
  if (call.opset() < 11) {
    // In version 6 the default bounds are the finite limits of float32, so an infinity is clipped.
    const float limit = call.opset() >= 6 && is_float(x->element())
                            ? std::numeric_limits<float>::max()
                            : Activation().max;
    return clamp(x, {call.real("min", -limit), call.real("max", limit)});
  }
  const Value low = call.optional(1);
  const Value high = call.optional(2);
  if (low != nullptr && high != nullptr)
    return elementwise(fn::kClamp, {x, reshape(low, {}), reshape(high, {})});
  if (low != nullptr) x = elementwise(fn::kMax, {x, reshape(low, {})});
  return high != nullptr ? elementwise(fn::kMin, {x, reshape(high, {})}) : x;
}

Outputs cast_to(Call& call, Type type) {
  // `saturate` and `round_mode` affect only casts to 8-bit floats.
  call.ignore("saturate");
  call.ignore("round_mode");
  require(type != Type::kFloat64 || call[0]->is_constant(), "{}", kFloat64Advice);
  return type == Type::kFloat32 ? widen_weights(call[0]) : cast(call[0], type);
}

Outputs selu(Call& call) {
  const bool is_first_version = call.opset() < 6;
  const Value curve = elu(call[0], call.real("alpha", is_first_version ? 1.6732F : 1.67326319F));
  return multiply(curve,
                  scalar(curve, call.real("gamma", is_first_version ? 1.0507F : 1.05070102F)));
}

// Imports Celu. The sign of x alone selects the linear or exponential branch, even when alpha is
// negative.
Outputs celu(Call& call) {
  const Value x = call[0];
  const Value alpha = scalar(x, call.real("alpha", 1));
  const Value power = elementwise(fn::kExp, {divide(clamp(x, {.max = 0}), alpha)});
  const Value below = multiply(subtract(power, scalar(x, 1)), alpha);
  return add(relu(x), below);
}

// Imports PRelu. Opsets before 7 have no broadcasting, and there a 1-D slope tensor holds one slope
// for each channel.
Outputs prelu(Call& call) {
  const Value x = call[0];
  Value slopes = call[1];
  if (call.opset() < 7 && slopes->rank() == 1 && x->rank() > 2 &&
      slopes->count() == x->shape()[1]) {
    Shape along(x->rank() - 1, 1);
    along[0] = slopes->count();
    slopes = reshape(slopes, along);
  }
  return elementwise(fn::kPrelu, {x, slopes});
}

Outputs gelu(Call& call) {
  const std::string approximate = call.text("approximate", "none");
  require(approximate == "none" || approximate == "tanh", "the approximation '{}' is not supported",
          approximate);
  return ingot::gelu(call[0], approximate == "tanh");
}

Outputs swish(Call& call) {
  const float alpha = call.real("alpha", 1);
  return multiply(call[0],
                  elementwise(fn::kSigmoid,
                              {alpha == 1 ? call[0] : multiply(call[0], scalar(call[0], alpha))}));
}

template <Outputs (*kActivation)(Call&)>
Outputs gated(Call& call) {
  require(call[0]->shape() == call[1]->shape(), "its gate is {} and its value {}",
          to_string(call[0]->shape()), to_string(call[1]->shape()));
  return multiply(kActivation(call).values[0], call[1]);
}

// Imports Shrink. If `lambd` is negative, x < -lambd and x > lambd can both hold, and the first
// test takes priority.
Outputs shrink(Call& call) {
  const Value x = cast(call[0], Type::kFloat32);
  const float threshold = call.real("lambd", 0.5F);
  const Value bias = scalar(x, call.real("bias", 0));
  const Value is_above = elementwise(fn::kLess, {scalar(x, threshold), x});
  const Value lowered = subtract(x, bias);
  const Value rest = select(is_above, lowered, scalar(x, 0));
  const Value is_below = elementwise(fn::kLess, {x, scalar(x, -threshold)});
  return cast(select(is_below, add(x, bias), rest), call[0]->element());
}

Outputs is_infinite(Call& call) {
  const Value x = cast(call[0], Type::kFloat32);
  const bool finds_negative = call.flag("detect_negative", true);
  const bool finds_positive = call.flag("detect_positive", true);
  const Value seen = finds_negative && finds_positive ? elementwise(fn::kAbs, {x}) : x;
  // If neither infinity is to be detected, x is compared with NaN, which always gives false.
  const double sought = finds_positive ? HUGE_VAL : finds_negative ? -HUGE_VAL : std::nan("");
  return elementwise(fn::kEqual, {seen, scalar(x, sought)});
}

Outputs bitwise_not(Call& call) {
  const Type type = call[0]->element();
  const Tensor ones{type, {}, Bytes(element_bytes(type), std::byte{0xFF})};
  return elementwise(fn::kBitXor, {call[0], call.graph().add_constant(ones)});
}

Outputs bit_shift(Call& call) {
  const auto direction = call.get<std::string>("direction");
  require(direction == "LEFT" || direction == "RIGHT", "the direction '{}' is not supported",
          direction);
  return elementwise(direction == "LEFT" ? fn::kShiftLeft : fn::kShiftRight, {call[0], call[1]});
}

constexpr Operator kElementwiseOperators[] = {
    {"Abs", unary<fn::kAbs>},
    {"Acos", unary<fn::kAcos>},
    {"Acosh", unary<fn::kAcosh>},
    {"Add", binary<fn::kAdd>},
    {"And", binary<fn::kAnd>},
    {"Asin", unary<fn::kAsin>},
    {"Asinh", unary<fn::kAsinh>},
    {"Atan", unary<fn::kAtan>},
    {"Atanh", unary<fn::kAtanh>},
    {"BitCast",
     [](Call& c) -> Outputs { return bit_cast(c[0], type_from_code(c.get<std::int64_t>("to"))); },
     "not to bool or float64"},
    {"BitShift", bit_shift, "not uint32 or uint64"},
    {"BitwiseAnd", binary<fn::kBitAnd>},
    {"BitwiseNot", bitwise_not},
    {"BitwiseOr", binary<fn::kBitOr>},
    {"BitwiseXor", binary<fn::kBitXor>},
    {"Cast", [](Call& c) { return cast_to(c, type_from_code(c.get<std::int64_t>("to"))); },
     "float64, uint32 and uint64 only in constants"},
    {"CastLike", [](Call& c) { return cast_to(c, c[1]->element()); }, "as Cast"},
    {"Ceil", unary<fn::kCeil>},
    {"Celu", celu},
    {"Clip", clip},
    {"Cos", unary<fn::kCos>},
    {"Cosh", unary<fn::kCosh>},
    {"Div", binary<fn::kDiv>, "an integer division by zero ends the run with an error"},
    {"Elu", [](Call& c) -> Outputs { return elu(c[0], c.real("alpha", 1)); }},
    {"Equal", binary<fn::kEqual>},
    {"Erf", unary<fn::kErf>},
    {"Exp", unary<fn::kExp>},
    {"Expm1",
     [](Call& c) -> Outputs { return cast(exp_minus_one(widened(c[0])), c[0]->element()); }},
    {"Floor", unary<fn::kFloor>},
    {"GeGLU", gated<gelu>},
    {"Gelu", gelu},
    {"Greater", swapped<fn::kLess>},
    {"GreaterOrEqual", swapped<fn::kLessEqual>},
    {"HardSigmoid",
     [](Call& c) -> Outputs {
       return hard_sigmoid(c[0], c.real("alpha", 0.2F), c.real("beta", 0.5F));
     }},
    {"HardSwish", unary<fn::kHardSwish>},
    {"IsInf", is_infinite},
    {"IsNaN",
     [](Call& c) -> Outputs {
       return elementwise(fn::kNot, {elementwise(fn::kEqual, {c[0], c[0]})});
     }},
    {"LeakyRelu",
     [](Call& c) -> Outputs {
       return elementwise(fn::kPrelu, {c[0], scalar(c[0], c.real("alpha", 0.01F))});
     }},
    {"Less", binary<fn::kLess>},
    {"LessOrEqual", binary<fn::kLessEqual>},
    {"Log", unary<fn::kLog>},
    {"Log1p",
     [](Call& c) -> Outputs { return cast(log_one_plus(widened(c[0])), c[0]->element()); }},
    {"Max", variadic<fn::kMax>},
    {"Mean", mean},
    {"Min", variadic<fn::kMin>},
    {"Mish",
     [](Call& c) -> Outputs { return multiply(c[0], elementwise(fn::kTanh, {softplus(c[0])})); }},
    {"Mod", modulo, "as Div"},
    {"Mul", binary<fn::kMul>},
    {"Neg", [](Call& c) -> Outputs { return negate(c[0]); }},
    {"Not", unary<fn::kNot>},
    {"Or", binary<fn::kOr>},
    {"Pow", power},
    {"PRelu", prelu},
    {"Reciprocal", [](Call& c) -> Outputs { return divide(scalar(c[0], 1), c[0]); }},
    {"Relu", [](Call& c) -> Outputs { return relu(c[0]); }},
    {"Round", unary<fn::kRound>},
    {"Selu", selu},
    {"Shrink", shrink},
    {"Sigmoid", unary<fn::kSigmoid>},
    {"Sign", unary<fn::kSign>},
    {"Sin", unary<fn::kSin>},
    {"Sinh", unary<fn::kSinh>},
    {"Softplus", [](Call& c) -> Outputs { return softplus(c[0]); }},
    {"Softsign", [](Call& c) -> Outputs { return softsign(c[0]); }},
    {"Sqrt", unary<fn::kSqrt>},
    {"Sub", binary<fn::kSub>},
    {"Sum", variadic<fn::kAdd>},
    {"SwiGLU", gated<swish>},
    {"Swish", swish},
    {"Tan", unary<fn::kTan>},
    {"Tanh", unary<fn::kTanh>},
    {"ThresholdedRelu",
     [](Call& c) -> Outputs { return thresholded_relu(c[0], c.real("alpha", 1)); }},
    {"Where", [](Call& c) -> Outputs { return select(c[0], c[1], c[2]); }},
    {"Xor", binary<fn::kXor>},
};

}  // namespace

std::span<const Operator> elementwise_operators() { return kElementwiseOperators; }

}  // namespace ingot::onnx
