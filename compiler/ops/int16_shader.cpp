// Chooses the shaders of the int16 kernels. Those that quantise a float input have none.
#include "compiler/ops/functions.h"
#include "compiler/ops/window_shader.h"
#include "kernels/entry/entry.h"
#include "kernels/int16/int16_generated.h"

namespace ingot::spirv {
namespace {

Constants wide_constants(fb::WideRounding rounding, std::int32_t zero_point, std::int32_t min,
                         std::int32_t max) {
  return {{"kRounding", static_cast<int>(rounding)},
          {"kResultZeroPoint", zero_point},
          {"kResultMin", min},
          {"kResultMax", max}};
}

Constants wide_constants(const fb::WideRequantization& r) {
  return wide_constants(r.rounding(), r.zero_point(), r.min(), r.max());
}

// Returns the position of the kernel's function in `functions`, which the shader lists in that
// order.
std::ptrdiff_t position_in(const Request& request, std::initializer_list<Function> functions) {
  return std::ranges::find(functions, request.entry.function, &Function::name) - functions.begin();
}

}  // namespace

MaybeRecipe recipe_of(const Request& request, const fb::Int16Conv& p) {
  if (request.takes(Type::kFloat32)) return std::nullopt;
  return each_result(request, "int16_conv",
                     window_constants(*p.window()) + wide_constants(*p.requantization()) +
                         Constants{{"kGroups", p.groups()},
                                   {"kInputs", p.inputs()},
                                   {"kOutputs", p.outputs()},
                                   {"kIsDepthwise", request.entry.function == "depthwise"},
                                   {"kHasBias", p.has_bias()},
                                   {"kHasWideWeights", request.takes(Type::kInt16, 1)},
                                   {"kPadding", p.padding()},
                                   {"kWeightZeroPoint", p.weight_zero_point()},
                                   {"kHasNarrowSums", p.has_narrow_sums()},
                                   {"kPerChannel", p.requantization()->per_channel()}},
                     loop_of(count_taps(*p.window()).value() * (loop_of(p.inputs()) + 1)));
}

MaybeRecipe recipe_of(const Request& request, const fb::Int16Pool& p) {
  return each_result(request, "int16_pool",
                     window_constants(*p.window()) + wide_constants(*p.requantization()) +
                         Constants{{"kFold", static_cast<int>(p.fold())},
                                   {"kChannels", p.channels()},
                                   {"kInputZeroPoint", p.input_zero_point()},
                                   {"kMultiplier", p.multiplier()},
                                   {"kShift", p.shift()}},
                     loop_of(count_taps(*p.window()).value()));
}

MaybeRecipe recipe_of(const Request& request, const fb::Int16Binary& p) {
  return each_result(
      request, "int16_binary",
      constants_of(span_of(p.axes())) + wide_constants(*p.requantization()) +
          Constants{{"kFunction", position_in(request, {fn::kAdd, fn::kSub, fn::kMul, fn::kPrelu,
                                                        fn::kSquaredDifference})},
                    {"kZeroPointOfA", p.a_zero_point()},
                    {"kZeroPointOfB", p.b_zero_point()},
                    {"kMultipliersAt", request.word_of(p.multipliers()->Data())},
                    {"kShiftsAt", request.word_of(p.shifts()->Data())}});
}

MaybeRecipe recipe_of(const Request& request, const fb::Int16Rescale& p) {
  return each_result(request, "int16_rescale",
                     wide_constants(p.rounding(), p.zero_point(), p.min(), p.max()) +
                         Constants{{"kType", request.type_of_input()},
                                   {"kInputZeroPoint", p.input_zero_point()},
                                   {"kMultiplier", p.multiplier()},
                                   {"kShift", p.shift()},
                                   {"kNegativeMultiplier", p.negative_multiplier()},
                                   {"kNegativeShift", p.negative_shift()}});
}

MaybeRecipe recipe_of(const Request& request, const fb::Int16Curve& p) {
  return each_result(request, "int16_curve",
                     {{"kKind", position_in(request, {fn::kTable, fn::kSigmoid, fn::kTanh})},
                      {"kMultiplier", p.multiplier()},
                      {"kShift", p.shift()}});
}

MaybeRecipe recipe_of(const Request& request, const fb::Int16Softmax& p) {
  return each_result(request, "int16_softmax",
                     {{"kCount", p.count()},
                      {"kTakesInt8", request.takes(Type::kInt8)},
                      {"kMultiplier", p.multiplier()},
                      {"kShift", p.shift()}},
                     2 * loop_of(p.count()) + 8);
}

}  // namespace ingot::spirv
