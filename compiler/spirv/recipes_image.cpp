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
                   std::uint32_t outputs, Constants constants) {
  constexpr std::uint32_t kMostPixels = 4;
  const bool is_int8 = request.names("i8");
  const auto pixels = static_cast<std::uint32_t>(output_pixels(*p.window()).value());
  const auto channels =
      static_cast<std::uint32_t>(request.footprint.output.elements.value() / pixels);
  const bool is_ragged = is_int8 && channels % 4 != 0;
  const std::uint32_t tile = is_ragged ? 1 : std::min(pixels, kMostPixels);
  constants.insert({{"kM", pixels},
                    {"kN", channels},
                    {"kHasBias", p.has_bias()},
                    {"kPixels", tile},
                    {"kIsRagged", is_ragged},
                    {"kInputs", inputs},
                    {"kOutputs", outputs}});
  constants.merge(is_int8 ? constants_of(*p.requantization()) +
                                Constants{{"kZeroPointOfB", p.weight_zero_point()}}
                          : Constants{{"kMin", p.min()}, {"kMax", p.max()}});
  return {module_named(is_int8 ? "conv_i8" : "conv_f32"), constants + window_constants(*p.window()),
          groups_for(is_ragged ? divide_up(pixels * channels, 4)
                               : divide_up(pixels, tile) * divide_up(channels, 4)),
          loop_of(count_taps(*p.window()).value() * (loop_of(inputs) + 1))};
}

}  // namespace

MaybeRecipe conv_recipe(const Request& request) {
  const auto& p = request.params_as<fb::Conv>();
  const Layout layout{static_cast<std::uint32_t>(count_taps(*p.window()).value()) * p.inputs(),
                      p.packing()->width(), p.packing()->depth_log2()};
  Constants constants = constants_of(layout);
  if (p.groups() > 1) constants.emplace("kGroupStride", layout.elements(p.outputs()).value());
  if (request.names("i8")) constants.emplace("kPadding", p.padding());
  return convolution(request, p, p.inputs(), p.outputs(), constants);
}

MaybeRecipe depthwise_recipe(const Request& request) {
  const auto& p = request.params_as<fb::Depthwise>();
  Constants constants = constants_of(Layout{
      static_cast<std::uint32_t>(count_taps(*p.window()).value()), p.channels() * p.multiplier()});
  if (request.names("i8")) constants.emplace("kZeroPointOfA", p.input_zero_point());
  return convolution(request, p, 1, p.multiplier(), constants);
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
