// Lowers a product whose weights are stored in fewer bits than it computes in, and chooses its
// shader.
#include <ingot/kernels.h>

#include <algorithm>

#include "compiler/ops/product.h"
#include "compiler/ops/window_shader.h"
#include "compiler/program/requantization.h"
#include "compiler/program/residual.h"
#include "compiler/program/weight_codes.h"
#include "kernels/coded/variants.h"
#include "kernels/int16/variants.h"

namespace ingot {
namespace {

namespace coded = kernels::coded;

// The constants of a float product. All the steps that read the same weights share them.
struct CodedConstants {
  fb::WeightCode code;
  std::uint32_t block;
  // Whether they are for the kernels that quantise their inputs to int16.
  bool is_for_integers;
  Access codes;
  std::optional<Access> scales;
  std::optional<Access> zero_points;
};

// Integer products are faster on every microcontroller. An application CPU gains from them only
// with long filters and few rows, where decoding the weights would take longer than the products.
bool suits_integers(const Lowering& to, const Product& product, const WeightCodes& codes) {
  const StoredWeights& stored = product.node.graph->stored_weights();
  const bool is_allowed =
      !codes.is_exact || (stored.quantizes_inputs && !stored.keeps_inputs_float);
  const bool is_faster =
      to.target().is_bare_metal()
          ? !product.is_depthwise() || to.target().float_abi != "hard"
          : product.depth() >= 128 && product.outputs >= 32 && product.pixels() <= 8;
  return is_allowed && is_faster && !to.options().for_shaders &&
         codes.code == fb::WeightCode::Int8 && codes.block >= codes.depth &&
         codes.zero_points.empty();
}

// Returns the codes as kernels/int16/int16.fbs lays them out.
Bytes as_int8_filters(const WeightCodes& codes, bool is_depthwise) {
  Bytes bytes(codes.codes.size());
  std::ranges::transform(codes.codes, bytes.begin(),
                         [](std::int16_t q) { return static_cast<std::byte>(q); });
  if (is_depthwise)
    return pack({Type::kInt8, bytes, codes.channels, {codes.depth}}, {codes.depth, codes.channels});
  bytes.resize(bytes.size() + kernels::int16::kDepthStep);
  return bytes;
}

bool filters_channels(const Product& product) {
  return product.is_depthwise() && product.outputs == 1;
}

std::optional<CodedConstants> store_codes(Lowering& to, const Product& product,
                                          const Filters& filters) {
  const std::optional<WeightCodes> codes = choose_codes(filters);
  if (!codes) return std::nullopt;
  const bool is_for_integers = suits_integers(to, product, *codes);
  const Bytes bytes = is_for_integers
                          ? as_int8_filters(*codes, filters_channels(product))
                          : codes->in_panels(product.is_depthwise() ? 1 : product.groups);
  CodedConstants constants{
      codes->code, codes->block, is_for_integers,
      to.add_constant(codes->code == fb::WeightCode::Float16 ? Type::kFloat16 : Type::kInt8,
                      bytes)};
  if (!codes->scales.empty()) constants.scales = to.add_constant(codes->scales);
  if (!codes->zero_points.empty()) constants.zero_points = to.add_constant(codes->zero_points);
  return constants;
}

fb::ConvT conv_params(const Product& p) {
  return {.window = p.window,
          .groups = p.groups,
          .inputs = p.inputs,
          .outputs = p.outputs,
          .packing = {1, 0},
          .has_bias = p.bias() != nullptr};
}

template <std::size_t kRows>
void add_coded_step(Lowering& to, const Product& product, const Kernel& kernel,
                    const Variants<coded::Problem, kRows>& table, Operands operands,
                    const fb::ConvT& conv, const fb::CodedT& params) {
  product.add_step(
      to, kernel, std::move(operands),
      [=](const fb::Window& window) {
        fb::CodedT own = params;
        own.conv = std::make_unique<fb::ConvT>(conv);
        own.conv->window = window;
        return serialize_params(own);
      },
      [conv, by_rows = params.by_rows, depth = product.depth(),
       variant = to.variant_in(table)](std::uint32_t pixels) {
        const Layout layout{depth, conv.packing.width(), conv.packing.depth_log2()};
        return variant.scratch_bytes(
            {{layout, conv.window, conv.inputs, conv.groups}, conv.outputs, by_rows}, pixels);
      });
}

void add_quantizing_step(Lowering& to, const Product& product, Operands operands,
                         const fb::ConvT& conv) {
  namespace int16 = kernels::int16;
  const fb::Int16ConvT params{.groups = conv.groups,
                              .inputs = conv.inputs,
                              .outputs = conv.outputs,
                              .has_bias = conv.has_bias,
                              .min = conv.min,
                              .max = conv.max,
                              .has_residual = conv.has_residual};
  const bool is_depthwise = filters_channels(product);
  const auto variant =
      to.variant_in(is_depthwise ? int16::kDepthwiseVariants : int16::kConvVariants);
  product.add_step(
      to, is_depthwise ? kernels::int16_depthwise_f32 : kernels::int16_conv_f32,
      std::move(operands), varying(params, &fb::Int16ConvT::window),
      [variant, problem = int16::ConvProblem{product.taps(), conv.inputs, conv.groups}](
          std::uint32_t pixels) { return variant.scratch_bytes(problem, pixels); });
}

bool lower_float_product(Lowering& to, const Product& product) {
  const Node& node = product.node;
  const std::optional<Filters> filters = Filters::of(node);
  if (!filters) return false;
  const auto& constants = to.derive<std::optional<CodedConstants>>(
      filters->weights,
      {filters->has_channels_last ? 1 : 0, product.groups, product.is_depthwise() ? 1 : 0},
      [&] { return store_codes(to, product, *filters); });
  if (!constants) return false;
  Operands operands{to.access(node.inputs[0]), constants->codes,
                    product.bias() != nullptr ? to.access(product.bias()) : std::optional<Access>(),
                    constants->scales, constants->zero_points};
  fb::ConvT conv = conv_params(product);
  conv.min = node.op->fused_activation()->min;
  conv.max = node.op->fused_activation()->max;
  conv.has_residual = lower_residual(to, node, operands);
  if (constants->is_for_integers) {
    add_quantizing_step(to, product, std::move(operands), conv);
    return true;
  }
  fb::CodedT params;
  params.code = constants->code;
  params.block = constants->block;
  params.has_zero_points = constants->zero_points.has_value();
  params.by_rows = product.is_matmul && product.pixels() <= 2;
  product.is_depthwise() ? add_coded_step(to, product, kernels::coded_depthwise_f32,
                                          coded::kFloatDepthwiseVariants, operands, conv, params)
                         : add_coded_step(to, product, kernels::coded_conv_f32,
                                          coded::kFloatVariants, operands, conv, params);
  return true;
}

// Returns the int8 `weights` less `zero_point` as int4, in `matrices` matrices of the layout `to`.
Bytes as_nibbles(const Matrices& weights, std::int32_t zero_point, std::uint32_t matrices,
                 const Layout& to, coded::Nibbles order) {
  const std::uint32_t columns = weights.n / matrices;
  const std::size_t each = coded::Nibbles::bytes_for(to.size(columns));
  Bytes bytes(matrices * each);
  for (std::uint32_t n = 0; n < weights.n; ++n) {
    for (std::uint32_t k = 0; k < to.rows; ++k) {
      const auto weight =
          static_cast<std::int8_t>(weights.bytes[weights.layout.column(n) + weights.layout.row(k)]);
      const std::size_t index = to.column(n % columns) + to.row(k);
      bytes[n / columns * each + order.byte_of(index)] |=
          static_cast<std::byte>(((weight - zero_point) & 15) << (order.is_high(index) ? 4 : 0));
    }
  }
  return bytes;
}

bool lower_int4_product(Lowering& to, const Product& product, const IntegerArithmetic& integer) {
  const Node& node = product.node;
  const Value bias = product.bias();
  if (!node.graph->stored_weights().has_int4 || !node.graph->allows_format(2) ||
      node.element() != Type::kInt8 || !node.inputs[1]->is_constant() ||
      (bias != nullptr && !bias->is_constant()))
    return false;
  const Matrices weights = product.weights();
  const auto fits = [&](std::byte stored) {
    const std::int32_t weight = static_cast<std::int8_t>(stored) - integer.weight_zero_point;
    return weight >= -8 && weight < 8;
  };
  const bool is_depthwise = product.is_depthwise();
  const Layout packed = is_depthwise
                            ? Layout{product.depth()}
                            : to.variant_in(coded::kInt4Variants).packing.layout(product.depth());
  // The SIMD variants need each row of a filter in whole groups, which only int8 weights are padded
  // for.
  const bool has_odd_rows = product.window.columns().taps() * product.inputs % packed.depth() != 0;
  if ((has_odd_rows && !to.target().is_bare_metal()) || !std::ranges::all_of(weights.bytes, fits))
    return false;

  const Layout layout = is_depthwise ? Layout{product.depth(), product.channels()} : packed;
  const std::uint32_t matrices = is_depthwise ? 1 : product.groups;
  Operands operands{
      to.access(node.inputs[0]),
      to.derive_constant(
          node.inputs[1],
          {4, weights.layout.width, matrices, layout.width, integer.weight_zero_point},
          [&] {
            return as_nibbles(weights, integer.weight_zero_point, matrices, layout,
                              coded::Nibbles::of(packed));
          }),
      bias != nullptr ? to.access(bias) : std::optional<Access>()};
  if (!is_depthwise && integer.input_zero_point != 0)
    operands[2] = to.add_constant(bias_less_zero_point(weights, bias, integer));
  fb::ConvT conv = conv_params(product);
  conv.packing = {packed.width, packed.depth_log2};
  conv.has_bias = operands[2].has_value();
  conv.padding = static_cast<std::int8_t>(integer.input_zero_point);
  conv.weights_are_symmetric = true;
  conv.requantization = lower_requantization(to, integer, *node.op->fused_activation(), operands);
  fb::CodedT params;
  params.code = fb::WeightCode::Int4;
  is_depthwise ? add_coded_step(to, product, kernels::coded_depthwise_i8,
                                coded::kInt4DepthwiseVariants, operands, conv, params)
               : add_coded_step(to, product, kernels::coded_conv_i8, coded::kInt4Variants, operands,
                                conv, params);
  return true;
}

}  // namespace

bool lower_coded_product(Lowering& to, const Product& product,
                         const std::optional<IntegerArithmetic>& integer) {
  if (!to.options().codes_weights) return false;
  return integer ? lower_int4_product(to, product, *integer) : lower_float_product(to, product);
}

}  // namespace ingot

namespace ingot::spirv {

MaybeRecipe recipe_of(const Request& request, const fb::Coded& p) {
  const fb::Conv& c = *p.conv();
  const bool is_depthwise = request.entry.function == "depthwise";
  const auto taps = static_cast<std::uint32_t>(count_taps(*c.window()).value());
  const std::uint32_t channels = c.groups() * c.outputs();
  const std::uint32_t columns = is_depthwise ? channels : c.outputs();
  const std::uint64_t iterations = loop_of(taps * (loop_of(c.inputs()) + 1));
  const Constants shape = window_constants(*c.window()) + Constants{{"kGroups", c.groups()},
                                                                    {"kInputs", c.inputs()},
                                                                    {"kOutputs", c.outputs()},
                                                                    {"kHasBias", c.has_bias()},
                                                                    {"kMatrixColumns", columns}};
  if (request.takes(Type::kFloat32)) {
    const std::uint32_t pixels = pixels_to_compute(*c.window());
    const kernels::coded::MatrixShape matrix{p.code(), taps * c.inputs(), columns};
    return Recipe{"coded_f32",
                  shape + Constants{{"kMatrixBytes", matrix.column_bytes() * columns},
                                    {"kCode", static_cast<int>(p.code())},
                                    {"kBlock", std::max(p.block(), 1U)},
                                    {"kHasZeroPoints", p.has_zero_points()},
                                    {"kPixels", pixels},
                                    {"kHasResidual", c.has_residual()},
                                    {"kMin", c.min()},
                                    {"kMax", c.max()}},
                  tiles(1, pixels, channels, 4, 1), iterations};
  }
  using kernels::coded::Nibbles;
  const Layout layout =
      is_depthwise ? Layout{taps, channels}
                   : Layout{taps * c.inputs(), c.packing()->width(), c.packing()->depth_log2()};
  return each_result(request, "coded_i8",
                     shape + constants_of(layout) + constants_of(*c.requantization()) +
                         Constants{{"kMatrixBytes", Nibbles::bytes_for(layout.size(columns))},
                                   {"kRun", is_depthwise ? 4 : Nibbles::of(layout).run},
                                   {"kPadding", c.padding()},
                                   {"kInputZeroPoint", is_depthwise ? c.padding() : 0}},
                     iterations);
}

}  // namespace ingot::spirv
