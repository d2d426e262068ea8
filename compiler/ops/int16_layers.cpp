// Lowers the layers with int16 activations.
#include "compiler/ops/int16_layers.h"

#include <ingot/kernels.h>

#include <algorithm>

#include "compiler/ops/broadcast.h"
#include "compiler/ops/functions.h"
#include "compiler/ops/product.h"
#include "compiler/program/kernels.h"
#include "compiler/program/wide_requantization.h"
#include "kernels/int16/variants.h"

namespace ingot {
namespace {

// The largest magnitude of an int16 less its zero point.
constexpr double kInt16Span = 0x1p16;

Access int16_weights(Lowering& to, const Product& product, bool is_depthwise) {
  const Value weights = product.node.inputs[1];
  if (!weights->is_constant()) return to.access(weights);
  const Matrices given = product.weights();
  const Layout layout{product.depth(), is_depthwise ? product.channels() : 1};
  return to.derive_constant(weights, {16, given.layout.width, layout.width}, [&] {
    Bytes bytes = pack(given, layout);
    if (!is_depthwise && given.type == Type::kInt8)
      bytes.resize(bytes.size() + kernels::int16::kDepthStep);
    return bytes;
  });
}

// Returns the bias less the input's zero point times the sum of each filter. It is empty if the
// product needs no constant bias.
std::vector<std::int64_t> int16_bias(const Product& product, const IntegerArithmetic& integer) {
  const std::int32_t zero_point = integer.input_zero_point;
  const Value bias = product.bias();
  std::vector<std::int64_t> folded =
      bias != nullptr && bias->is_constant() ? bias->tensor().integers() : Shape();
  if (zero_point == 0) return folded;
  require(product.node.inputs[1]->is_constant() && (bias == nullptr || bias->is_constant()),
          "with weights or a bias that a run computes, its int16 input must have the zero point 0");
  folded.resize(product.channels());
  const Layout layout = product.weights().layout;
  const Shape weights = product.node.inputs[1]->tensor().integers();
  for (std::uint32_t n = 0; n < product.channels(); ++n) {
    auto sum = static_cast<std::uint64_t>(folded[n]);  // It wraps as the kernel's does.
    for (std::uint32_t k = 0; k < product.depth(); ++k)
      sum -= static_cast<std::uint64_t>(
          zero_point * (weights[layout.column(n) + layout.row(k)] - integer.weight_zero_point));
    folded[n] = static_cast<std::int64_t>(sum);
  }
  return folded;
}

// Returns the factors for narrow sums, if the product's sums fit in 32 bits for every input. `bias`
// is that of `int16_bias`.
std::optional<std::vector<FixedPoint>> narrow_factors(const Product& product,
                                                      const std::vector<std::int64_t>& bias,
                                                      const IntegerArithmetic& integer,
                                                      std::vector<FixedPoint> factors) {
  const Value weights = product.node.inputs[1];
  if (product.bias() != nullptr && !product.bias()->is_constant()) return std::nullopt;
  if (integer.rounding == IntegerArithmetic::Rounding::kTwice)
    return factors;  // It cuts the sums anyway.
  if (!weights->is_constant()) return std::nullopt;
  for (auto& [multiplier, shift] : factors) {
    for (; shift < kernels::int16::kLeastNarrowShift; ++shift, multiplier *= 2) {
      if (multiplier >= 1 << 30) return std::nullopt;
    }
  }
  const Layout layout = product.weights().layout;
  const Shape values = weights->tensor().integers();
  for (std::uint32_t n = 0; n < product.channels(); ++n) {
    double largest = bias.empty() ? 0 : std::abs(static_cast<double>(bias[n]));
    for (std::uint32_t k = 0; k < product.depth(); ++k)
      largest += 0x1p15 * static_cast<double>(std::abs(values[layout.column(n) + layout.row(k)] -
                                                       integer.weight_zero_point));
    if (largest > INT32_MAX) return std::nullopt;
  }
  return factors;
}

fb::Int16PoolT int16_pool_params(const fb::Window& window, std::int64_t channels,
                                 const Function& function,
                                 const std::optional<IntegerArithmetic>& integer,
                                 Activation activation) {
  return {.window = window,
          .channels = narrow(channels),
          .fold = function == fn::kMax ? fb::Int16Fold::Max : fb::Int16Fold::Mean,
          .requantization = wide_requantization(integer.value_or(IntegerArithmetic()), activation)};
}

// Makes `params` scale the sum of its taps by the factor of `integer` over `divisor`.
void scale_sums(fb::Int16PoolT& params, const IntegerArithmetic& integer, std::int64_t divisor) {
  const auto taps = static_cast<std::int64_t>(count_taps(params.window).value());
  require(taps <= 1 << 16, "its sums of {} int16 values may overflow", taps);
  const FixedPoint factor =
      integer.rounding == IntegerArithmetic::Rounding::kTwice
          ? FixedPoint::of(integer.scales[0]).divided_by(divisor)
          : wide_factor(integer.scales[0] / static_cast<double>(divisor), integer.rounding,
                        kInt16Span * static_cast<double>(taps));
  params.fold = fb::Int16Fold::Sum;
  params.input_zero_point = static_cast<std::int16_t>(integer.input_zero_point);
  params.multiplier = factor.multiplier;
  params.shift = factor.shift;
}

}  // namespace

bool lower_int16_product(Lowering& to, const Product& product,
                         const std::optional<IntegerArithmetic>& integer) {
  namespace int16 = kernels::int16;
  const Node& node = product.node;
  if (!integer || node.element() != Type::kInt16) return false;
  const bool has_wide_weights = node.inputs[1]->element() == Type::kInt16;
  require(!has_wide_weights || integer->weight_zero_point == 0,
          "its int16 weights must have the zero point 0");
  const bool is_depthwise = product.is_depthwise() && product.outputs == 1 && !has_wide_weights;
  Operands operands{to.access(node.inputs[0]), int16_weights(to, product, is_depthwise),
                    std::nullopt};
  const std::vector<std::int64_t> bias = int16_bias(product, *integer);

  std::vector<double> scales = integer->scales;
  if (std::ranges::adjacent_find(scales, std::not_equal_to()) == scales.end()) scales.resize(1);
  double largest_bias = 0;
  for (const std::int64_t each : bias)
    largest_bias = std::max(largest_bias, std::abs(static_cast<double>(each)));
  const double largest_sum = largest_bias + (has_wide_weights ? 0x1p30 : 0x1p23) * product.depth();
  std::vector<FixedPoint> factors;
  factors.reserve(scales.size());
  for (const double scale : scales)
    factors.push_back(wide_factor(scale, integer->rounding, largest_sum));
  const auto narrowed = narrow_factors(product, bias, *integer, factors);
  const auto constant = [&](const auto& values) {
    return to.shared_constant(Tensor::of({std::ssize(values)}, values));
  };
  if (!bias.empty()) {
    operands[2] =
        narrowed ? constant(std::vector<std::int32_t>(bias.begin(), bias.end())) : constant(bias);
  } else if (product.bias() != nullptr) {
    operands[2] = to.access(product.bias());
  }
  for (const auto field : {&FixedPoint::multiplier, &FixedPoint::shift}) {
    std::vector<std::int32_t> values;
    for (const FixedPoint& factor : narrowed.value_or(factors)) values.push_back(factor.*field);
    operands.emplace_back(constant(values));
  }

  const fb::Int16ConvT params{
      .groups = product.groups,
      .inputs = product.inputs,
      .outputs = product.outputs,
      .has_bias = operands[2].has_value(),
      .padding = static_cast<std::int16_t>(integer->input_zero_point),
      .requantization =
          wide_requantization(*integer, *node.op->fused_activation(), scales.size() > 1),
      .has_narrow_sums = narrowed.has_value(),
      .weight_zero_point = static_cast<std::int8_t>(integer->weight_zero_point)};
  const auto variant = has_wide_weights ? Variant<int16::ConvProblem>()
                                        : to.variant_in(is_depthwise ? int16::kDepthwiseVariants
                                                                     : int16::kConvVariants);
  product.add_step(
      to, kernel_for<fb::Int16Conv>(node, is_depthwise ? "depthwise" : "conv"), std::move(operands),
      varying(params, &fb::Int16ConvT::window),
      [variant, problem = int16::ConvProblem{product.taps(), product.inputs, product.groups}](
          std::uint32_t pixels) { return variant.scratch_bytes(problem, pixels); });
  return true;
}

void lower_int16(Lowering& to, const Node& node, const op::Pool& op) {
  fb::Int16PoolT params = int16_pool_params(window_of(node, op.window), node.shape()[3],
                                            op.function, op.integer, op.activation);
  const std::int64_t taps = op.window[0].taps * op.window[1].taps;
  require(op.function == fn::kMax || taps <= 1 << 16, "its sums of {} int16 values may overflow",
          taps);
  if (op.integer && !op.integer->scales.empty()) scale_sums(params, *op.integer, taps);
  to.add_step(node, kernels::int16_pool, serialize_params(params), {to.access(node.inputs[0])},
              Precision::kMoves)
      .rows = split_window(node, params.window, varying(params, &fb::Int16PoolT::window));
}

// Each line is a row of pixels, and the window covers that row.
void lower_int16(Lowering& to, const Node& node, const op::Reduce& op) {
  const Shape& shape = node.inputs[0]->shape();
  const std::uint32_t count = narrow(count_between(shape, op.first, op.end));
  const auto window_for = [count](std::uint32_t lines) -> fb::Window {
    return {lines, {1, 1, 1, 1, 1, 0}, {count, 1, count, 1, 1, 0}};
  };
  const std::uint32_t lines = narrow(count_between(shape, 0, op.first));
  fb::Int16PoolT params = int16_pool_params(
      window_for(lines), count_between(shape, op.end, shape.size()), op.function, op.integer, {});
  if (op.integer) scale_sums(params, *op.integer, op.integer->divisor);
  to.add_step(node, kernels::int16_pool, serialize_params(params), {to.access(node.inputs[0])},
              Precision::kMoves)
      .rows = split_items(node.inputs[0], node, lines,
                          [=, with = varying(params, &fb::Int16PoolT::window)](std::uint32_t some) {
                            return with(window_for(some));
                          });
}

void lower_int16(Lowering& to, const Node& node, const op::IntegerElementwise& op) {
  const IntegerArithmetic& integer = op.integer;
  fb::Int16BinaryT params{.a_zero_point = static_cast<std::int16_t>(integer.input_zero_point),
                          .b_zero_point = static_cast<std::int16_t>(integer.weight_zero_point),
                          .requantization = wide_requantization(integer, op.activation)};
  for (const double scale : integer.scales) {
    const FixedPoint factor = wide_factor(scale, integer.rounding, kInt16Span * kInt16Span);
    params.multipliers.push_back(factor.multiplier);
    params.shifts.push_back(factor.shift);
  }
  // A sum that is rounded once has one shift for both its terms.
  if (integer.rounding != IntegerArithmetic::Rounding::kTwice &&
      (op.function == fn::kAdd || op.function == fn::kSub)) {
    params.shifts[2] = std::min(params.shifts[0], params.shifts[1]);
    for (const std::size_t i : {0U, 1U})
      params.multipliers[i] = static_cast<std::int32_t>(std::min<long long>(
          std::llround(std::ldexp(integer.scales[i], params.shifts[2])), INT32_MAX));
  }
  add_broadcasting(to, node, kernel_for<fb::Int16Binary>(node, op.function.name), params,
                   Precision::kMoves);
}

}  // namespace ingot
