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
Normalized normalize(Call& call, Value x, const AxisList& axes, bool centres = true,
                     float usual_epsilon = 1e-5F) {
  require(call.integer("stash_type", 1) == 1,
          "it keeps its statistics in another type than float32");
  const Value mean = centres ? mean_of(x, axes) : nullptr;
  const Value centred = centres ? subtract(x, mean) : x;
  const Value variance = mean_of(multiply(centred, centred), axes);
  const Value deviation =
      elementwise(fn::kSqrt, {add(variance, scalar(x, call.real("epsilon", usual_epsilon)))});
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

// The default epsilon of ONNX Runtime's fused normalisations.
constexpr float kFusedEpsilon = 1e-12F;

Value plus_optional(Value x, Value addend) { return addend != nullptr ? add(x, addend) : x; }

// Imports the sum of a layer's result, its bias and a skip connection, followed by a layer
// normalisation, or without `kCentres` by an RMS normalisation.
template <bool kCentres>
Outputs skip_normalization(Call& call) {
  const Value sum = add(plus_optional(call[0], call.optional(kCentres ? 4 : 3)), call[1]);
  const Normalized n = normalize(call, sum, {-1}, kCentres, kFusedEpsilon);
  const Value result =
      plus_optional(multiply(n.result, call[2]), kCentres ? call.optional(3) : nullptr);
  return Values{result,
                kCentres ? n.mean : broadcast_to(scalar(sum, 0), n.inverse_deviation->shape()),
                n.inverse_deviation, sum};
}

// Imports BERT's first layer: the normalised sum of each token's word, position and segment
// embeddings. The second output counts the tokens that the mask keeps.
Outputs embedding_normalization(Call& call) {
  call.ignore("mask_index_type");  // This only says whether the second output exists.
  require(call[0]->rank() == 2, "its token ids {} are not a matrix", to_string(call[0]->shape()));
  const auto rows = [&](std::size_t table, std::size_t ids) {
    return gather(call[table], call[ids], 0, 0, false);
  };
  const Value words = rows(2, 0);
  Value sum =
      add(words, call.optional(8) != nullptr
                     ? rows(3, 8)
                     : slice(call[3], resolve_axis(0, call[3]->rank()), 0, call[0]->shape()[1]));
  if (call.optional(1) != nullptr) sum = add(sum, rows(4, 1));
  const Value mask =
      call.optional(7) != nullptr ? call[7] : broadcast_to(scalar(call[0], 0), call[0]->shape());
  const Value is_kept = elementwise(fn::kEqual, {mask, scalar(mask, 1)});
  return Values{
      add(multiply(normalize(call, sum, {-1}, true, kFusedEpsilon).result, call[5]), call[6]),
      reduce(fn::kSum, cast(is_kept, Type::kInt32), {1}, false), sum};
}

// The same with 8-bit tables and parameters, each with one scale and zero point.
Outputs quantized_embedding_normalization(Call& call) {
  Values inputs{call[0], call.optional(1)};
  for (std::size_t i = 2; i <= 6; ++i) {
    const Value x = call.optional(i);
    inputs.push_back(x == nullptr
                         ? nullptr
                         : dequantize(as_signed(with_quantization(
                               x, Quantization::per_tensor(
                                      static_cast<float>(call.number(i + 6)),
                                      static_cast<std::int32_t>(call.whole_number(i + 11)))))));
  }
  inputs.push_back(call.optional(7));
  return call.as("com.microsoft.EmbedLayerNormalization", inputs);
}

constexpr Operator kNormalizationOperators[] = {
    {"GroupNormalization", group_normalization},
    {"InstanceNormalization",
     [](Call& c) -> Outputs { return normalize_groups(c, channels_of(c[0])); }},
    {"LayerNormalization", layer_normalization},
    {"LpNormalization", lp_normalization},
    {"MeanVarianceNormalization", mean_variance_normalization},
    {"RMSNormalization", rms_normalization},
    {"SimplifiedLayerNormalization", rms_normalization},
    {"com.microsoft.EmbedLayerNormalization", embedding_normalization},
    {"com.microsoft.QEmbedLayerNormalization", quantized_embedding_normalization},
    {"com.microsoft.SkipLayerNormalization", skip_normalization<true>},
    {"com.microsoft.SkipSimplifiedLayerNormalization", skip_normalization<false>},
};

}  // namespace

std::span<const Operator> normalization_operators() { return kNormalizationOperators; }

}  // namespace ingot::onnx
