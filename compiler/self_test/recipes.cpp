// Builds the recipes of a probe from each input's type and from the values that it had in the
// rehearsal.
#include "compiler/self_test/recipes.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "compiler/self_test/ranges.h"

namespace ingot {
namespace {

// The ways of choosing an input's values. kUsual is a broad range, kLoud has larger or more extreme
// values, kQuiet has tamer ones, and kSampled is the range seen in the rehearsal. These four make
// the preferred recipes, and the styles after them make the fallbacks. kHuge is only for edge cases
// of floats.
enum class Style : std::uint8_t {
  kHuge,
  kUsual,
  kLoud,
  kQuiet,
  kSampled,
  kPositive,
  kCopied,
  kMedian
};

// One input of a step that needs a fill, with its type and a sample of its values in the rehearsal.
struct Subject {
  const Step& step;
  Type type;
  const Sample& sample;

  OperandFill range(double low, double high) const { return {.range = between(low, high, type)}; }
  OperandFill picks(const std::vector<double>& numbers) const {
    const Shape shape{static_cast<std::int64_t>(numbers.size())};
    return {.pattern = fb::Pattern::Picks,
            .values = Tensor::from_numbers(type, shape, numbers).bytes};
  }
};

double power_of_two_below(double magnitude) { return std::ldexp(1.0, std::ilogb(magnitude)); }

// Returns the fill for a float input. Most styles round their bounds to powers of two, so that many
// steps get equal fills, which the plan stores only once.
OperandFill fill_floats(const Subject& input, Style style) {
  const Sample& sample = input.sample;
  if (style == Style::kPositive) return input.range(0.125, 0.875);
  if (style >= Style::kSampled) return input.range(sample.low, sample.high);
  const double largest = std::max(-sample.low, sample.high);
  double most = largest > 0x1p-40 ? 2 * power_of_two_below(largest) : 1;
  most = style == Style::kLoud ? 8 * most : style == Style::kQuiet ? 2 : most;
  // A range of at least -128 to 128 is wide enough to make a float32 exponential both overflow and
  // underflow.
  if (style == Style::kHuge) most = std::max(most, 128.0);
  if (input.type == Type::kFloat16) most = std::min(most, 0x1p14);
  // A step that sums its inputs gets values of both signs. Values of one sign would give each
  // channel of a weighted sum a large offset, and the clamp would then hide some channels
  // completely.
  const Footprint& footprint = input.step.footprint;
  const bool is_summed = footprint.work.value() >= 2 * footprint.output.elements.value();
  if (is_summed || largest == 0 || (sample.low < 0 && sample.high > 0))
    return input.range(-most, most);
  // The input had only one sign in the rehearsal. Keep that sign, which the step may require, and
  // stay away from zero if the sample did, since the step may divide by the input.
  const double nearest = std::min(std::abs(sample.low), std::abs(sample.high));
  const double least = nearest > 0 ? std::min(power_of_two_below(nearest), most / 4) : 0;
  return sample.low < 0 ? input.range(-most, -least) : input.range(least, most);
}

// Returns the fill for an 8-bit input. After a ReLU, most values equal the zero point. So kLoud and
// kQuiet put many values near the sample's median and the rest at the type's extremes, which gives
// a weighted sum a wide spread but only a small offset.
OperandFill fill_bytes(const Subject& input, Style style) {
  const double lowest = input.type == Type::kInt8 ? -128 : 0;
  const double highest = lowest + 255;
  if (style == Style::kUsual) return input.range(lowest, highest);
  if (style >= Style::kSampled) return input.range(input.sample.low, input.sample.high);
  const double centre = std::min(std::round(input.sample.median / 64) * 64, highest);
  std::vector<double> numbers(style == Style::kLoud ? 4 : 12, centre);
  numbers.insert(numbers.end(), {lowest, lowest + 1, highest - 1, highest});
  return input.picks(numbers);
}

// Returns the fill for an integer input of more than 8 bits. It has negative values only if the
// sample did, because a kernel may be defined for only one sign.
OperandFill fill_integers(const Subject& input, Style style) {
  const bool is_signed =
      input.type == Type::kInt16 || input.type == Type::kInt32 || input.type == Type::kInt64;
  const double limit = element_bytes(input.type) > 2 ? 0x1p30 : is_signed ? 32767 : 65535;
  const double low = std::min(input.sample.low, 0.0);
  const double high = std::max(input.sample.high, 1.0);
  if (style == Style::kPositive) return input.range(1, high);
  if (style >= Style::kSampled) return input.range(input.sample.low, input.sample.high);
  if (style == Style::kLoud && !input.step.can_fail)
    return input.range(std::max(4 * low, -limit), std::min(4 * high, limit));
  return input.range(low, high);
}

OperandFill fill_input(const Subject& input, Style style) {
  if (input.type == Type::kBool) return input.range(0, 1);
  if (style == Style::kMedian) return input.range(input.sample.median, input.sample.median);
  if (style == Style::kCopied && !input.sample.bytes.empty())
    return {.pattern = fb::Pattern::Copy, .values = input.sample.bytes};
  if (is_float(input.type)) return fill_floats(input, style);
  return element_bytes(input.type) == 1 ? fill_bytes(input, style) : fill_integers(input, style);
}

// Returns a fill that picks at random among the step's thresholds, the next value above each
// threshold, and a few ordinary values. `has_nan` adds NaN and both infinities.
OperandFill fill_at_edges(const Subject& input, const Edges& edges, bool has_nan) {
  const bool are_floats = input.type == Type::kFloat32;
  const Sample& sample = input.sample;
  std::vector<double> numbers{0, sample.low, sample.median, sample.high};
  if (edges.values.empty()) numbers = {-2, -1, 0, 1, 2};
  for (const double edge : edges.values) {
    if (!(std::abs(edge) <= 0x1p28)) continue;
    const float next = std::nextafter(static_cast<float>(edge), HUGE_VALF);
    numbers.push_back(are_floats ? static_cast<float>(edge) : std::floor(edge));
    numbers.push_back(are_floats ? next : std::floor(edge) + 1);
  }
  // Replace subnormals with zero, because some machines flush them to zero and would compare them
  // differently.
  for (double& number : numbers) {
    if (std::abs(number) < std::numeric_limits<float>::min()) number = 0;
  }
  std::ranges::sort(numbers);
  numbers.erase(std::ranges::unique(numbers).begin(), numbers.end());
  if (has_nan) {
    numbers.insert(numbers.end(), numbers.size() / 8 + 1, std::numeric_limits<double>::quiet_NaN());
    numbers.insert(numbers.end(), {-HUGE_VAL, HUGE_VAL});
  }
  return input.picks(numbers);
}

// Builds a recipe for the operands in `unknowns`. Calls `fill(subject, position)` to get the fill
// of each such input.
template <typename Fill>
Recipe make_recipe(const Program& program, const Step& step, std::span<const Sample> samples,
                   Unknowns unknowns, Fill fill) {
  Recipe recipe;
  if (unknowns[kOutputOperand]) recipe.push_back({.operand = kOutputOperand});
  for (std::size_t i = 0; i < step.inputs.size(); ++i) {
    const std::optional<Access>& input = step.inputs[i];
    if (!input || !unknowns[i]) continue;
    const Subject subject{step, program.buffers[input->buffer].type, samples[i]};
    OperandFill& made = recipe.emplace_back(fill(subject, i));
    made.operand = static_cast<std::uint8_t>(i);
    made.type = subject.type;
  }
  return recipe;
}

}  // namespace

fb::Fill OperandFill::placed_at(std::size_t offset) const {
  const auto code = static_cast<std::uint8_t>(type);
  if (values.empty()) return {range.low, range.spread, range.exponent, pattern, code, operand};
  const auto last = static_cast<std::uint32_t>(values.size() / element_bytes(type) - 1);
  return {static_cast<std::int32_t>(offset), last, 0, pattern, code, operand};
}

Recipes propose_recipes(const Program& program, const Step& step, std::span<const Sample> samples,
                        Unknowns unknowns) {
  Recipes recipes;
  for (const Style style : {Style::kUsual, Style::kLoud, Style::kQuiet, Style::kSampled,
                            Style::kPositive, Style::kCopied, Style::kMedian}) {
    Recipe recipe =
        make_recipe(program, step, samples, unknowns,
                    [&](const Subject& input, std::size_t) { return fill_input(input, style); });
    if (std::ranges::count(recipes.preferred, recipe) != 0 ||
        std::ranges::count(recipes.fallbacks, recipe) != 0)
      continue;
    (style <= Style::kSampled ? recipes.preferred : recipes.fallbacks).push_back(std::move(recipe));
  }
  return recipes;
}

std::vector<Recipe> propose_edge_recipes(const Program& program, const Step& step,
                                         std::span<const Sample> samples, Unknowns unknowns) {
  const auto both = [&](auto fill) {
    std::vector<Recipe> recipes;
    for (const bool is_second : {false, true}) {
      Recipe recipe = make_recipe(
          program, step, samples, unknowns,
          [&](const Subject& input, std::size_t i) { return fill(input, i, is_second); });
      if (recipes.empty() || recipe != recipes[0]) recipes.push_back(std::move(recipe));
    }
    return recipes;
  };
  if (step.table_rows != 0 && unknowns[1]) {
    return both([&](const Subject& input, std::size_t i, bool is_second) {
      const double rows = step.table_rows;
      if (i != 1) return fill_input(input, Style::kCopied);
      return is_second ? input.picks({-rows, -1})
                       : input.picks({0, std::floor(rows / 2), rows - 1});
    });
  }
  const std::optional<Access>& first = step.inputs.front();
  const Type type = first ? program.buffers[first->buffer].type : Type::kUint8;
  // Only float32, int32 and int64 inputs need deliberate ties. Narrower integers have so few values
  // that random inputs produce ties anyway.
  if (step.edges && (type == Type::kFloat32 || type == Type::kInt32 || type == Type::kInt64)) {
    return both([&](const Subject& input, std::size_t i, bool is_second) {
      if (i >= step.edges->inputs) return fill_input(input, Style::kSampled);
      return fill_at_edges(input, *step.edges, is_second && type == Type::kFloat32);
    });
  }
  if (type != Type::kFloat32 || step.can_fail) return {};
  return both([&](const Subject& input, std::size_t /*i*/, bool is_second) {
    if (input.type != Type::kFloat32) return fill_input(input, Style::kSampled);
    if (is_second) return fill_floats(input, Style::kHuge);
    OperandFill fill = fill_floats(input, Style::kUsual);
    fill.pattern = fb::Pattern::Patches;
    return fill;
  });
}

}  // namespace ingot
