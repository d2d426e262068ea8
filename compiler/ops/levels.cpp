// The builders, lowering and shader recipe of the stages of TFLite Micro's front end on levels.
#include "compiler/ops/levels.h"

#include <cmath>

#include "compiler/ops/size.h"
#include "compiler/program/kernels.h"
#include "compiler/program/lowering.h"
#include "compiler/program/recipe.h"
#include "host/exact_math.h"
#include "kernels/micro/levels.h"

namespace ingot {
namespace {

// In the order of levels.comp.
constexpr std::array<Function, 5> kLevelFunctions{
    {{"root"}, {"noise"}, {"subtract"}, {"gain"}, {"log"}}};
enum LevelFunction : std::uint8_t { kRootOfSum, kEstimate, kSubtraction, kGainControl, kScaledLog };

// `counts` has the number of elements that each input after the first must have.
Value add_levels(const op::Levels& stage, const Values& inputs, const Shape& counts, Type result) {
  const Value x = inputs[0];
  require_format_2(*x->graph, "it has TFLite Micro's audio front end");
  Signature types{{x->element()}, result};
  for (std::size_t i = 1; i < inputs.size(); ++i) {
    require(inputs[i]->count() == counts[i - 1], "its input {} has {} elements, not {}", i,
            inputs[i]->count(), counts[i - 1]);
    types.inputs.push_back(inputs[i]->element());
  }
  require_kernel_for<fb::Levels>(types, stage.function.name);
  require(stage.shift >= 0 && stage.shift < 32, "it shifts by {} bits", stage.shift);
  return x->graph->add(stage, inputs, {result, x->shape()});
}

std::int64_t channels_of(Value levels) {
  require(levels->rank() != 0 && levels->count() != 0, "its input has no channels");
  return levels->shape().back();
}

}  // namespace

Value levels_of_sums(Value sums, Value shifts) {
  return add_levels({kLevelFunctions[kRootOfSum]}, {sums, shifts},
                    {sums->count() / channels_of(sums)}, Type::kUint32);
}

Value estimate_noise(Value levels, Value before, const fb::Noise& noise) {
  return add_levels({kLevelFunctions[kEstimate], noise}, {levels, before}, {channels_of(levels)},
                    Type::kUint32);
}

Value subtract_noise(Value levels, Value estimates, const fb::Noise& noise) {
  channels_of(levels);
  return add_levels({kLevelFunctions[kSubtraction], noise}, {levels, estimates}, {levels->count()},
                    Type::kUint32);
}

Value control_gain(Value levels, Value estimates, Value gains, std::int64_t shift) {
  channels_of(levels);
  return add_levels({.function = kLevelFunctions[kGainControl], .shift = shift},
                    {levels, estimates, gains}, {levels->count(), kernels::micro::kGainEntries},
                    Type::kUint32);
}

Value log_of_levels(Value levels, std::int64_t shift, std::int64_t scale,
                    std::optional<Scale> to_int8) {
  channels_of(levels);
  std::vector<std::int16_t> table(kernels::micro::kLogEntries);
  for (std::size_t i = 0; i < table.size(); ++i) {
    const double x = static_cast<double>(i) / 128;
    table[i] = static_cast<std::int16_t>(std::llround(65536 * (exact::log2(1 + x) - x)));
  }
  op::Levels stage{.function = kLevelFunctions[kScaledLog], .shift = shift, .scale = scale};
  if (to_int8) {
    // Any larger multiplier would saturate every result but zero, as this one does.
    stage.multiplier = std::llround(std::min(0x1p24 / to_int8->scale, double{UINT32_MAX}));
    stage.zero_point = to_int8->zero_point;
  }
  return add_levels(stage,
                    {levels, levels->graph->add_constant(Tensor::of({std::ssize(table)}, table))},
                    {std::ssize(table)}, to_int8 ? Type::kInt8 : Type::kInt16);
}

bool op::Levels::operator==(const Levels& other) const {
  const auto bytes_of = [](const Levels& x) { return to_bytes(std::array{x.noise}); };
  return function == other.function && bytes_of(*this) == bytes_of(other) && shift == other.shift &&
         scale == other.scale && multiplier == other.multiplier && zero_point == other.zero_point;
}

void op::Levels::lower(Lowering& to, const Node& node) const {
  const fb::LevelsT params{.frames = narrow(node.count() / node.shape().back()),
                           .channels = narrow(node.shape().back()),
                           .noise = noise,
                           .shift = static_cast<std::uint8_t>(shift),
                           .scale = narrow(scale),
                           .multiplier = narrow(multiplier),
                           .zero_point = static_cast<std::int8_t>(zero_point)};
  to.add_step(node, kernel_for<fb::Levels>(node, function.name), serialize_params(params),
              to.inputs_of(node), Precision::kMoves);
}

bool op::Analysis::operator==(const Analysis& other) const {
  return serialize_params(params) == serialize_params(other.params);
}

void op::Analysis::lower(Lowering& to, const Node& node) const {
  to.add_step(node, kernel_for<fb::Analysis>(node), serialize_params(params), to.inputs_of(node),
              Precision::kMoves);
}

}  // namespace ingot

namespace ingot::spirv {

MaybeRecipe recipe_of(const Request& request, const fb::Levels& p) {
  const auto function =
      std::ranges::find(kLevelFunctions, request.entry.function, &Function::name) -
      kLevelFunctions.begin();
  return each_result(request, "levels",
                     {{"kFunction", function},
                      {"kChannels", p.channels()},
                      {"kShift", p.shift()},
                      {"kScale", p.scale()},
                      {"kMultiplier", p.multiplier()},
                      {"kZeroPoint", p.zero_point()},
                      {"kNoiseAt", request.word_of(p.noise())}},
                     loop_of(function == kEstimate ? p.frames() : 32));
}

}  // namespace ingot::spirv
