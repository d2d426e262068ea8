// Chooses the shaders for dense and depthwise convolutions. Winograd's transforms have no shader.
#include <algorithm>
#include <string>

#include "compiler/ops/product_shader.h"
#include "compiler/ops/window_shader.h"
#include "compiler/program/recipe.h"
#include "kernels/conv/conv_generated.h"
#include "kernels/depthwise/depthwise_generated.h"
#include "kernels/layout/window.h"

namespace ingot::spirv {
namespace {

// Returns the recipe for an `fb::Conv` or an `fb::Depthwise`. `inputs` and `outputs` are the
// numbers of input and output channels in each group.
template <typename Params>
Recipe convolution(const Request& request, const Params& p, std::uint32_t inputs,
                   std::uint32_t outputs, const Layout& weights, Constants constants) {
  constexpr std::uint32_t kMostPixels = 4;
  constexpr bool kIsDepthwise = std::is_same_v<Params, fb::Depthwise>;
  const bool is_int8 = request.takes(Type::kInt8);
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
    return {"by_channel_i8", constants + Constants{{"kIsRagged", true}}, words(request),
            iterations(inputs)};

  if (!kIsDepthwise && (outputs == channels || outputs % 4 == 0)) {
    constants.merge(find_runs(request, inputs, weights, outputs));
    const fb::Tiling tiling = product_tiles(request, 1, pixels, channels, outputs, constants);
    return {"conv_" + type, constants, tiling,
            iterations(constants.at("kRunsInA") == true ? inputs / 4 : inputs)};
  }
  if (kIsDepthwise)
    constants.merge(find_runs(request, outputs == 1 ? channels : 1, weights, channels));
  const std::uint32_t tile = std::min(pixels, kMostPixels);
  return {"by_channel_" + type, constants + Constants{{"kPixels", tile}},
          tiles(1, pixels, channels, tile, 4), iterations(inputs)};
}

}  // namespace

MaybeRecipe recipe_of(const Request& request, const fb::Conv& p) {
  const Layout layout{static_cast<std::uint32_t>(count_taps(*p.window()).value()) * p.inputs(),
                      p.packing()->width(), p.packing()->depth_log2()};
  Constants constants;
  if (p.groups() > 1) constants.emplace("kGroupStride", layout.elements(p.outputs()).value());
  if (request.takes(Type::kInt8)) constants.emplace("kPadding", p.padding());
  if (!request.takes(Type::kInt8)) constants.emplace("kHasResidual", p.has_residual());
  return convolution(request, p, p.inputs(), p.outputs(), layout, constants);
}

MaybeRecipe recipe_of(const Request& request, const fb::Depthwise& p) {
  const Layout layout{static_cast<std::uint32_t>(count_taps(*p.window()).value()),
                      p.channels() * p.multiplier()};
  Constants constants{{"kSkipsPadding", true}};
  if (request.takes(Type::kInt8)) constants.emplace("kZeroPointOfA", p.input_zero_point());
  return convolution(request, p, 1, p.multiplier(), layout, constants);
}

}  // namespace ingot::spirv
