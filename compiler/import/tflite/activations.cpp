// Imports TFLite's activations and other unary functions that have both a float and a quantised
// form.
#include "compiler/import/activations.h"

#include <cmath>
#include <numbers>

#include "compiler/import/tflite/int16.h"
#include "compiler/import/tflite/quantized.h"
#include "compiler/import/tflite/tables.h"
#include "host/exact_math.h"

namespace ingot::tflite {
namespace {

bool is_quantized(const Call& call) { return call[0]->type.quantization.has_value(); }

float scale_ratio(const Call& call, float factor = 1) {
  return scale_of(call[0]->type).scale * factor / scale_of(call.output()).scale;
}

template <const Function& kFunction, double (*kExactly)(double)>
Outputs curve(const Call& call) {
  if (is_quantized(call) && call[0]->element() == Type::kInt16) {
    if (kFunction == fn::kSigmoid || kFunction == fn::kTanh) {
      require(std::abs(scale_of(call.output()).scale * 0x1p15F - 1) < 1e-3F &&
                  scale_of(call.output()).zero_point == 0,
              "its int16 output must be in 32768ths from -1");
      return squash_int16(kFunction, call[0], symmetric_scale(call[0]));
    }
    if (kFunction == fn::kLog) {
      const Scale out = scale_of(call.output());
      return tabulate_int16(
          call[0], out, [&](double x) { return x > 0 ? exact::log(x) : INT16_MIN * out.scale; });
    }
  }
  return is_quantized(call) ? tabulate(call, kExactly) : elementwise(kFunction, {call[0]});
}

// The exponential and the later steps are rounded to float32, to match the reference kernel.
double sigmoid(double x) { return 1 / (1 + static_cast<float>(exact::exp(-x))); }
double exponential(double x) { return exact::exp(x); }
double logarithm(double x) { return exact::log(x); }
double hyperbolic_tangent(double x) { return exact::tanh(x); }

Outputs rectify(const Call& call, Activation bounds) {
  if (!is_quantized(call)) return clamp(call[0], bounds);
  return rescale(call, scale_ratio(call), scale_ratio(call), in_units_of(call.output(), bounds));
}

Outputs leaky_relu(const Call& call) {
  const float alpha = call.options<LeakyReluOptions>().alpha;
  if (is_quantized(call)) return rescale(call, scale_ratio(call), scale_ratio(call, alpha));
  return elementwise(fn::kPrelu, {call[0], scalar(call[0], alpha)});
}

Outputs magnitude(const Call& call) {
  if (!is_quantized(call)) return elementwise(fn::kAbs, {call[0]});
  const Scale in = scale_of(call[0]->type);
  const Scale out = scale_of(call.output());
  if (call[0]->element() == Type::kInt16)
    return rescale(call, in.scale / out.scale, -in.scale / out.scale);
  return look_up(call[0], call.output().element, [&](std::int32_t q) {
    return std::int64_t{scale_by(std::abs(q - in.zero_point), in.scale / out.scale)} +
           out.zero_point;
  });
}

Outputs hard_swish(const Call& call) {
  return is_quantized(call) ? quantized_hard_swish(call) : elementwise(fn::kHardSwish, {call[0]});
}

Outputs reciprocal_root(const Call& call) {
  if (is_quantized(call)) return quantized_reciprocal_root(call);
  return divide(scalar(call[0], 1), elementwise(fn::kSqrt, {call[0]}));
}

Outputs elu(const Call& call) {
  if (!is_quantized(call)) return ingot::elu(call[0], 1);
  return tabulate(call, [](double x) { return x < 0 ? exact::expm1(x) : x; });
}

Outputs gelu(const Call& call) {
  const bool uses_tanh = call.options<GeluOptions>().approximate;
  if (!is_quantized(call)) return ingot::gelu(call[0], uses_tanh);
  if (!uses_tanh)
    return tabulate(call, [](double x) { return x / 2 * exact::erfc(-x / std::numbers::sqrt2); });
  return tabulate(call, [](double x) {
    constexpr double kSlope = std::numbers::sqrt2 * std::numbers::inv_sqrtpi;
    return x / 2 * (1 + exact::tanh(kSlope * (x + 0.044715 * x * x * x)));
  });
}

Outputs quantize(const Call& call) {
  const Scale out = output_scale(call);
  if (!is_quantized(call)) {
    return ingot::quantize(call[0], call.output().element, quantization_of(call.output()),
                           fn::kQuantizeAway);
  }
  const double factor = double{scale_of(call[0]->type).scale} / out.scale;
  return rescale(call, factor, factor);
}

constexpr Operator kActivationsOperators[] = {
    {"ABS", magnitude},
    {"ELU", elu},
    {"EXP", curve<fn::kExp, exponential>},
    {"GELU", gelu},
    {"HARD_SWISH", hard_swish},
    {"LEAKY_RELU", leaky_relu},
    {"LOG", curve<fn::kLog, logarithm>},
    {"LOGISTIC", curve<fn::kSigmoid, sigmoid>},
    {"QUANTIZE", quantize, "to int8, uint8 and int16, and from those also to int32"},
    {"RELU", [](const Call& c) { return rectify(c, {.min = 0}); }},
    {"RELU6", [](const Call& c) { return rectify(c, {0, 6}); }},
    {"RELU_0_TO_1", [](const Call& c) { return rectify(c, {0, 1}); }},
    {"RELU_N1_TO_1", [](const Call& c) { return rectify(c, {-1, 1}); }},
    {"RSQRT", reciprocal_root,
     "a negative quantised input has no root, and gives the lowest value, as quantising NaN does"},
    {"TANH", curve<fn::kTanh, hyperbolic_tangent>},
};

}  // namespace

std::span<const Operator> activation_operators() { return kActivationsOperators; }

}  // namespace ingot::tflite
