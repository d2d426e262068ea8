// Imports the ONNX normalisations that compute their statistics from the input, such as layer and
// group normalisation.
#include "compiler/import/onnx/operators.h"

namespace ingot::onnx {
namespace {

struct Normalized {
  Value result;
  Value mean;
  Value inverse_deviation;
};

Value mean_of(Value x, const AxisList& axes) { return reduce(fn::kMean, x, axes, true); }

// Normalises `x` over `axes`, subtracting the mean first if `centres` is set. The variance is
// computed from the centred values, so a large mean causes no cancellation error.
Normalized normalize(Call& call, Value x, const AxisList& axes, bool centres = true) {
  require(call.integer("stash_type", 1) == 1,
          "it keeps its statistics in another type than float32");
  const Value mean = centres ? mean_of(x, axes) : nullptr;
  const Value centred = centres ? subtract(x, mean) : x;
  const Value variance = mean_of(multiply(centred, centred), axes);
  const Value deviation =
      elementwise(fn::kSqrt, {add(variance, scalar(x, call.real("epsilon", 1e-5F)))});
  const Value inverse = divide(scalar(x, 1), deviation);
  return {multiply(centred, inverse), mean, inverse};
}

AxisList axes_from(Value x, std::int64_t first) {
  AxisList axes;
  for (std::size_t axis = resolve_axis(first, x->rank()); axis < x->rank(); ++axis)
    axes.push_back(static_cast<std::int64_t>(axis));
  return axes;
}

Outputs layer_normalization(Call& call) {
  const Normalized n = normalize(call, call[0], axes_from(call[0], call.integer("axis", -1)));
  const Value scaled = multiply(n.result, call[1]);
  return Values{call.optional(2) != nullptr ? add(scaled, call[2]) : scaled, n.mean,
                n.inverse_deviation};
}

Outputs rms_normalization(Call& call) {
  return multiply(
      normalize(call, call[0], axes_from(call[0], call.integer("axis", -1)), false).result,
      call[1]);
}

std::int64_t channels_of(Value x) { return x->shape()[resolve_axis(1, x->rank())]; }

// Normalises each of `groups` groups of channels. The scale and the bias have one value for each
// channel, except in GroupNormalization's opset 18, where they have one for each group.
Value normalize_groups(Call& call, std::int64_t groups) {
  const Shape& shape = call[0]->shape();
  const std::int64_t channels = channels_of(call[0]);
  require(groups >= 1 && channels % groups == 0, "{} channels do not make {} groups", channels,
          groups);
  const Value grouped = reshape(
      call[0], {shape[0], groups, channels / groups, count_between(shape, 2, shape.size())});
  const Value scaled =
      multiply(normalize(call, grouped, {2, 3}).result, reshape(call[1], {groups, -1, 1}));
  return reshape(add(scaled, reshape(call[2], {groups, -1, 1})), shape);
}

Outputs group_normalization(Call& call) {
  return normalize_groups(call, call.get<std::int64_t>("num_groups"));
}

Outputs mean_variance_normalization(Call& call) {
  AxisList axes = call.find<AxisList>("axes").value_or(AxisList{0, 2, 3});
  if (axes.empty()) axes = all_axes(call[0]->rank());
  const Value centred = subtract(call[0], mean_of(call[0], axes));
  const Value deviation = elementwise(fn::kSqrt, {mean_of(multiply(centred, centred), axes)});
  return divide(centred, add(deviation, scalar(deviation, call.real("epsilon", 1e-9F))));
}

Outputs lp_normalization(Call& call) {
  const Value x = call[0];
  const std::int64_t p = call.integer("p", 2);
  require(p == 1 || p == 2, "the norm {} is not supported", p);
  const Value sum = reduce(fn::kSum, p == 1 ? elementwise(fn::kAbs, {x}) : multiply(x, x),
                           {call.integer("axis", -1)}, true);
  const Value norm = p == 1 ? sum : elementwise(fn::kSqrt, {sum});
  const Value is_zero = elementwise(fn::kEqual, {norm, scalar(x, 0)});
  return divide(x, select(is_zero, scalar(x, 1), norm));
}

constexpr Operator kNormalizationOperators[] = {
    {"GroupNormalization", group_normalization},
    {"InstanceNormalization",
     [](Call& c) -> Outputs { return normalize_groups(c, channels_of(c[0])); }},
    {"LayerNormalization", layer_normalization},
    {"LpNormalization", lp_normalization},
    {"MeanVarianceNormalization", mean_variance_normalization},
    {"RMSNormalization", rms_normalization},
};

}  // namespace

std::span<const Operator> normalization_operators() { return kNormalizationOperators; }

}  // namespace ingot::onnx
