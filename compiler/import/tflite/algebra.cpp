// Imports TFLite's matrix products, reductions, softmax and bucketize operators.
#include <algorithm>
#include <cmath>
#include <set>

#include "compiler/import/tflite/int16.h"
#include "compiler/import/tflite/quantized.h"
#include "compiler/import/tflite/tables.h"

namespace ingot::tflite {
namespace {

Value product(const Call& call, Value a, Value bias, op::Matmul options) {
  const Value b = weights_for(call, 1, a->element());
  if (a->type.quantization) {
    options.integer = integer_product(a->type, b->type, call.output(),
                                      b->rank() - (options.b_is_transposed ? 2 : 1), true);
    options.integer->rounding = rounding_of(a, bias);
  }
  return matmul(a, b, bias, options);
}

Outputs fully_connected(const Call& call) {
  const auto options = call.options<FullyConnectedOptions>();
  require(options.weights_format == 0, "shuffled weights are not supported");
  require(options.quant_spec.empty(),
          "its quant_spec is not supported; quantise the model to plain int8");
  require(call[1]->rank() == 2, "its weights {} are not a matrix", to_string(call[1]->shape()));
  const Value rows = options.keep_num_dims ? call[0] : reshape(call[0], {-1, call[1]->shape()[1]});
  return product(
      call, rows, call.optional(2),
      {.b_is_transposed = true, .activation = bounds_of(options.activation, call.output())});
}

Outputs batch_matmul(const Call& call) {
  const auto options = call.options<BatchMatMulOptions>();
  require(call[0]->rank() >= 2 && call[1]->rank() >= 2, "its operands are not matrices");
  return product(call, options.adj_x ? swap_last_axes(call[0]) : call[0], nullptr,
                 {.b_is_transposed = options.adj_y});
}

// Returns the axes to reduce, without duplicates. TFLite allows an axis to be listed twice.
AxisList reduced_axes(const Call& call) {
  std::set<std::int64_t> axes;
  for (const std::int64_t axis : call.integers(1))
    axes.insert(static_cast<std::int64_t>(resolve_axis(axis, call[0]->rank())));
  return {axes.begin(), axes.end()};
}

template <const Function& kFunction>
Outputs reduction(const Call& call) {
  const bool keeps_scale = (kFunction == fn::kMin || kFunction == fn::kMax) &&
                           call[0]->type.quantization == call.output().quantization;
  return reduce(kFunction, keeps_scale ? call[0] : unquantized(call[0]), reduced_axes(call),
                call.options<ReducerOptions>().keep_dims);
}

template <const Function& kFunction>
Outputs total(const Call& call) {
  if (!call[0]->type.quantization) return reduction<kFunction>(call);
  const Scale in = scale_of(call[0]->type);
  const Scale out = scale_of(call.output());
  return integer_reduce(kFunction, call[0], reduced_axes(call),
                        call.options<ReducerOptions>().keep_dims,
                        {.input_zero_point = in.zero_point,
                         .output_zero_point = out.zero_point,
                         .scales = {double{in.scale} / out.scale}});
}

Outputs running_sum(const Call& call) {
  const auto options = call.options<CumsumOptions>();
  const Value x = call[0];
  const std::int64_t axis = call.integer(1);
  const Value sums = cumulate(fn::kSum, x->type.quantization ? subtract_zero_point(x) : x, axis,
                              {.is_exclusive = options.exclusive, .is_reversed = options.reverse});
  if (!x->type.quantization) return sums;
  return total_in_output(call, sums, x->shape()[resolve_axis(axis, x->rank())]);
}

// Throws unless the output is `type` with the `expected` scale and zero point, which some kernels
// have built in. `words` describes that quantisation in the error message.
void require_output(const Call& call, Scale expected, std::string_view words,
                    Type type = Type::kInt8) {
  const Scale out = scale_of(call.output());
  require(call.output().element == type && out.zero_point == expected.zero_point &&
              std::abs(out.scale / expected.scale - 1) < 1e-3F,
          "its quantised output must be in {}", words);
}

Outputs quantized_l2_normalization(const Call& call) {
  require_int8(call[0]);
  require_output(call, {1.0F / 128, 0}, "128ths from -1");
  require(call.options<L2NormOptions>().activation == FusedActivation::NONE,
          "a fused activation is not supported on a quantised input");
  const Value x = subtract_zero_point(call[0]);
  const Value squares = reduce(fn::kSum, multiply(x, x), {-1}, true);
  require(x->shape().back() <= INT32_MAX / (255 * 255), "its sums of {} squares may overflow",
          x->shape().back());
  // TFLite's uint8 kernel multiplies by 128 before dividing by the root, while its int8 kernel does
  // so as part of the division. The two therefore round differently.
  const Values operands = call.is_unsigned()
                              ? Values{multiply(x, scalar(x, 128)), squares, scalar(x, 0)}
                              : Values{x, squares, scalar(x, 7)};
  return saturate(elementwise(fn::kOverRoot, operands), call.output());
}

Outputs l2_normalization(const Call& call) {
  const Value x = call[0];
  if (x->type.quantization) return quantized_l2_normalization(call);
  const Value norm = elementwise(fn::kSqrt, {reduce(fn::kSum, multiply(x, x), {-1}, true)});
  return activate(call, divide(x, clamp(norm, {.min = 1e-6F})),
                  call.options<L2NormOptions>().activation);
}

template <const Function& kFunction>
Outputs arg_extreme(const Call& call) {
  return cast(find_extreme(kFunction, call[0], call.integer(1), false), call.output().element);
}

Outputs softmax(const Call& call) {
  const float beta = call.options<SoftmaxOptions>().beta;
  const Value x = call[0];
  if (x->type.quantization && call.output().element == Type::kInt16) {
    const bool is_narrow = x->element() == Type::kInt8;
    require_output(call, is_narrow ? Scale{0x1p-16F, INT16_MIN} : Scale{0x1p-15F, 0},
                   is_narrow ? "65536ths from zero" : "32768ths from -1", Type::kInt16);
    const float scale = scale_of(x->type).scale;
    return softmax_to_int16(x, is_narrow ? double{beta} * scale : double{beta * scale});
  }
  if (x->type.quantization) {
    require_output(call, {1.0F / 256, INT8_MIN}, "256ths from zero");
    return integer_softmax(x, -1, softmax_powers(double{beta} * scale_of(x->type).scale),
                           {.output_zero_point = INT8_MIN, .scales = {256}});
  }
  return ingot::softmax(beta == 1 ? x : multiply(x, scalar(x, beta)), -1);
}

Outputs log_softmax(const Call& call) {
  const Value x = call[0];
  if (!x->type.quantization) return ingot::softmax(x, -1, true);
  require_output(call, {1.0F / 16, INT8_MAX}, "16ths up to zero");
  const float step = scale_of(x->type).scale;
  return integer_log_softmax(x, softmax_powers(step), softmax_exponents(step));
}

// Returns the lowest integer that is at least `boundary` after conversion to float, or nothing if
// `T` has none. This matches the reference kernel, which converts its input to float to compare it.
template <typename T>
std::optional<T> integer_boundary(float boundary) {
  T low = std::numeric_limits<T>::min();
  T high = std::numeric_limits<T>::max();
  if (static_cast<float>(high) < boundary) return std::nullopt;
  while (low < high) {
    const T middle = (low >> 1) + (high >> 1) + (low & high & 1);
    static_cast<float>(middle) < boundary ? low = middle + 1 : high = middle;
  }
  return low;
}

template <typename T>
Tensor integer_boundaries(const std::vector<float>& boundaries) {
  std::vector<T> converted;
  for (const float boundary : boundaries) {
    if (const std::optional<T> integer = integer_boundary<T>(boundary))
      converted.push_back(*integer);
  }
  return Tensor::of({std::ssize(converted)}, converted);
}

Outputs bucketize(const Call& call) {
  const std::vector<float> boundaries = call.options<BucketizeOptions>().boundaries;
  Tensor typed = Tensor::of({std::ssize(boundaries)}, boundaries);
  check_boundaries(typed);
  if (call[0]->element() == Type::kInt32) typed = integer_boundaries<std::int32_t>(boundaries);
  if (call[0]->element() == Type::kInt64) typed = integer_boundaries<std::int64_t>(boundaries);
  const op::Bucketize rule{.ties_go_up = true,
                           .nan_bucket = static_cast<std::uint32_t>(boundaries.size())};
  return ingot::bucketize(unquantized(call[0]), call.graph().add_constant(typed), rule,
                          call.output().element);
}

constexpr Operator kAlgebraOperators[] = {
    {"ARG_MAX", arg_extreme<fn::kArgMax>},
    {"ARG_MIN", arg_extreme<fn::kArgMin>},
    {"BATCH_MATMUL", batch_matmul},
    {"BUCKETIZE", bucketize, "float32, int32 and int64"},
    {"CUMSUM", running_sum},
    {"FULLY_CONNECTED", fully_connected, "no shuffled weights or quant_spec"},
    {"L2_NORMALIZATION", l2_normalization,
     "a quantised output is in 128ths from -1, with no fused activation"},
    {"LOG_SOFTMAX", log_softmax, "a quantised output is in 16ths up to zero"},
    {"MEAN", total<fn::kMean>},
    {"REDUCE_ALL", reduction<fn::kMin>},
    {"REDUCE_ANY", reduction<fn::kMax>},
    {"REDUCE_MAX", reduction<fn::kMax>, "a quantised output has the input's scale and zero point"},
    {"REDUCE_MIN", reduction<fn::kMin>, "as REDUCE_MAX"},
    {"REDUCE_PROD", reduction<fn::kProd>, "not quantised"},
    {"SOFTMAX", softmax,
     "a quantised output has the scale and zero point that TensorFlow Lite requires"},
    {"SUM", total<fn::kSum>},
};

}  // namespace

std::span<const Operator> algebra_operators() { return kAlgebraOperators; }

}  // namespace ingot::tflite
