#include "compiler/spirv/families.h"
#include "kernels/common/entry.h"
#include "kernels/common/window.h"
#include "kernels/conv/conv_generated.h"
#include "kernels/depthwise/depthwise_generated.h"
#include "kernels/pool/pool_generated.h"
#include "kernels/reduce/accumulate_generated.h"
#include "kernels/resize/resize_generated.h"

namespace ingot::spirv {
namespace {

Constants window_constants(const fb::Window& window) {
  Constants constants;
  for (const auto& [name, s] : {std::pair<std::string, fb::Sweep>("kRows", window.rows()),
                                {"kColumns", window.columns()}}) {
    constants.insert({{name + "Input", s.input()},
                      {name + "Output", s.output()},
                      {name + "Taps", s.taps()},
                      {name + "Stride", s.stride()},
                      {name + "Dilation", s.dilation()},
                      {name + "Before", s.before()}});
  }
  return constants;
}

// For a Conv or a Depthwise, each of whose groups has so many input and output channels.
template <typename Params>
Recipe convolution(const Request& request, const Params& p, std::uint32_t inputs,
                   std::uint32_t outputs, const Layout& weights, Constants constants) {
  constexpr std::uint32_t kMostPixels = 4;
  constexpr bool kIsDepthwise = std::is_same_v<Params, fb::Depthwise>;
  const bool is_int8 = request.names("i8");
  const std::string type = is_int8 ? "i8" : "f32";
  const auto pixels = static_cast<std::uint32_t>(output_pixels(*p.window()).value());
  const auto channels =
      static_cast<std::uint32_t>(request.footprint.output.elements.value() / pixels);
  constants.insert({{"kM", pixels},
                    {"kN", channels},
                    {"kHasBias", p.has_bias()},
                    {"kInputs", inputs},
                    {"kOutputs", outputs}});
  constants.merge(constants_of(weights) + window_constants(*p.window()));
  constants.merge(is_int8 ? constants_of(*p.requantization()) +
                                Constants{{"kZeroPointOfB", p.weight_zero_point()}}
                          : Constants{{"kMin", p.min()}, {"kMax", p.max()}});
  const auto iterations = [&](std::uint32_t turns) {
    return loop_of(count_taps(*p.window()).value() * (loop_of(turns) + 1));
  };
  const bool is_ragged = is_int8 && channels % 4 != 0;
  if (is_ragged)
    return {module_named("by_channel_i8"), constants + Constants{{"kIsRagged", true}},
            words(request), iterations(inputs)};

  if (!kIsDepthwise && (outputs == channels || outputs % 4 == 0)) {
    constants.merge(find_runs(request, inputs, weights, outputs));
    const fb::Tiling tiling = product_tiles(request, 1, pixels, channels, outputs, constants);
    return {module_named("conv_" + type), constants, tiling,
            iterations(constants.at("kRunsInA") == true ? inputs / 4 : inputs)};
  }
  if (kIsDepthwise)
    constants.merge(find_runs(request, outputs == 1 ? channels : 1, weights, channels));
  const std::uint32_t tile = std::min(pixels, kMostPixels);
  return {module_named("by_channel_" + type), constants + Constants{{"kPixels", tile}},
          tiles(1, pixels, channels, tile, 4), iterations(inputs)};
}

}  // namespace

MaybeRecipe conv_recipe(const Request& request) {
  if (request.names("winograd")) return std::nullopt;
  const auto& p = request.params_as<fb::Conv>();
  const Layout layout{static_cast<std::uint32_t>(count_taps(*p.window()).value()) * p.inputs(),
                      p.packing()->width(), p.packing()->depth_log2()};
  Constants constants;
  if (p.groups() > 1) constants.emplace("kGroupStride", layout.elements(p.outputs()).value());
  if (request.names("i8")) constants.emplace("kPadding", p.padding());
  if (!request.names("i8")) constants.emplace("kHasResidual", p.has_residual());
  return convolution(request, p, p.inputs(), p.outputs(), layout, constants);
}

MaybeRecipe depthwise_recipe(const Request& request) {
  const auto& p = request.params_as<fb::Depthwise>();
  const Layout layout{static_cast<std::uint32_t>(count_taps(*p.window()).value()),
                      p.channels() * p.multiplier()};
  Constants constants{{"kSkipsPadding", true}};
  if (request.names("i8")) constants.emplace("kZeroPointOfA", p.input_zero_point());
  return convolution(request, p, 1, p.multiplier(), layout, constants);
}

MaybeRecipe pool_recipe(const Request& request) {
  const auto& p = request.params_as<fb::Pool>();
  const fb::Fold fold = request.names("max")      ? fb::Fold::Max
                        : request.names("scaled") ? fb::Fold::ScaledMean
                                                  : fb::Fold::Mean;
  return each_result(request, "pool",
                     pooling_constants(request, p) + window_constants(*p.window()) +
                         Constants{{"kFold", static_cast<int>(fold)},
                                   {"kChannels", p.channels()},
                                   {"kCountsPadding", p.counts_padding()},
                                   {"kRowsAfter", p.rows_after()},
                                   {"kColumnsAfter", p.columns_after()}},
                     loop_of(count_taps(*p.window()).value()));
}

MaybeRecipe resize_recipe(const Request& request) {
  const auto& p = request.params_as<fb::Resize>();
  return each_result(request, "resize",
                     {{"kRule", request.names("f32")     ? 0
                                : request.names("fixed") ? 2
                                                         : 1},
                      {"kHeight", p.height()},
                      {"kWidth", p.width()},
                      {"kChannels", p.channels()},
                      {"kRows", p.rows()->size()},
                      {"kColumns", p.columns()->size()},
                      {"kRowsAt", request.word_of(p.rows()->Data())},
                      {"kColumnsAt", request.word_of(p.columns()->Data())},
                      {"kInputZeroPoint", p.input_zero_point()},
                      {"kOutputZeroPoint", p.output_zero_point()},
                      {"kScale", p.scale()},
                      {"kRoundsHalfUp", p.rounds_half_up()}});
}

}  // namespace ingot::spirv
