#include <fmt/core.h>

#include <algorithm>
#include <ranges>

#include "compiler/spirv/families.h"

namespace ingot::spirv {
namespace {

std::vector<std::string_view> words_of(std::string_view kernel) {
  std::vector<std::string_view> words;
  for (const auto word : std::views::split(kernel, '_'))
    words.emplace_back(word.begin(), word.end());
  return words;
}

// What a table has for each of the kernel's words that it knows.
std::vector<std::uint32_t> translate(std::string_view kernel,
                                     const std::map<std::string_view, std::uint32_t>& table) {
  std::vector<std::uint32_t> found;
  for (const std::string_view word : words_of(kernel)) {
    if (table.contains(word)) found.push_back(table.at(word));
  }
  return found;
}

}  // namespace

bool Request::names(std::string_view word) const {
  return std::ranges::count(words_of(kernel), word) != 0;
}

bool Request::starts_at_quad(std::optional<std::size_t> input) const {
  const Extent& extent = input ? footprint.inputs.at(*input) : footprint.output;
  return extent.used() &&
         (input ? step.inputs.at(*input) : step.output).offset() % (4U * extent.element_bytes) == 0;
}

fb::Tiling words(const Request& request) {
  const Extent& output = request.footprint.output;
  return tiles(1, 1, static_cast<std::uint32_t>(output.elements.value()), 1,
               divide_up<std::uint32_t>(4, output.element_bytes));
}

Recipe each_result(const Request& request, std::string_view module, Constants constants,
                   std::uint64_t iterations) {
  const Extent& output = request.footprint.output;
  const auto count = static_cast<std::uint32_t>(output.elements.value());
  const std::uint32_t per_word = divide_up<std::uint32_t>(4, output.element_bytes);
  constants.insert({{"kResults", count}, {"kResultBytes", output.element_bytes}});
  return {module_named(module), std::move(constants), words(request),
          loop_of(per_word * (iterations + 1))};
}

void set(Constants& constants, std::string_view array, std::size_t index, Word value) {
  constants.emplace(fmt::format("{}{}", array, index), value);
}

std::vector<std::uint32_t> types_of(const Request& request) {
  constexpr std::uint32_t kSigned = 16;
  constexpr std::uint32_t kFloat = 32;
  constexpr std::uint32_t kBool = 64;
  static const std::map<std::string_view, std::uint32_t> kTypes{{"8", 1},
                                                                {"16", 2},
                                                                {"32", 4},
                                                                {"64", 8},
                                                                {"u8", 1},
                                                                {"u16", 2},
                                                                {"i8", 1 | kSigned},
                                                                {"i16", 2 | kSigned},
                                                                {"i32", 4 | kSigned},
                                                                {"i64", 8 | kSigned},
                                                                {"f16", 2 | kFloat},
                                                                {"f32", 4 | kFloat},
                                                                {"bool", 1 | kBool}};
  return translate(request.kernel, kTypes);
}

std::uint32_t operation_of(const Request& request) {
  constexpr std::uint32_t kReplace = 5;
  static const std::map<std::string_view, std::uint32_t> kOperations{
      {"sum", 0}, {"add", 0},    {"mean", 1}, {"prod", 2},  {"mul", 2},
      {"min", 3}, {"argmin", 3}, {"max", 4},  {"argmax", 4}};
  const std::vector<std::uint32_t> found = translate(request.kernel, kOperations);
  return found.empty() ? kReplace : found[0];
}

Constants constants_of(const fb::Requantization& p) {
  return {{"kRoundsTwice", p.rounding() == fb::Rounding::Twice},
          {"kPerChannel", p.per_channel()},
          {"kZeroPoint", p.zero_point()},
          {"kLow", p.min() - p.zero_point()},
          {"kHigh", p.max() - p.zero_point()}};
}

Constants constants_of(Axes axes) {
  Constants constants{{"kWalkRank", axes.size()}};
  for (std::size_t i = 0; i < axes.size(); ++i) {
    const fb::Axis& axis = axes[axes.size() - 1 - i];
    set(constants, "kWalkCounts", i, axis.count());
    set(constants, "kWalkA", i, axis.a());
    set(constants, "kWalkB", i, axis.b());
    set(constants, "kWalkC", i, axis.c());
  }
  return constants;
}

Constants constants_of(const Layout& weights) {
  return {{"kWidth", weights.width},
          {"kDepth", weights.depth()},
          {"kPaddedRows", weights.padded_rows()}};
}

MaybeRecipe find_recipe(const Request& request) {
  static const std::map<std::string_view, MaybeRecipe (*)(const Request&)> kFamilies{
      {"bucketize", bucketize_recipe},
      {"conv", conv_recipe},
      {"copy", copy_recipe},
      {"depthwise", depthwise_recipe},
      {"elementwise", elementwise_recipe},
      {"forest", forest_recipe},
      {"gather", gather_recipe},
      {"matmul", matmul_recipe},
      {"pool", pool_recipe},
      {"recurrent", recurrent_recipe},
      {"reduce", reduce_recipe},
      {"resize", resize_recipe},
      {"scan", scan_recipe},
      {"scatter", scatter_recipe},
      {"softmax", softmax_recipe},
      {"topk", topk_recipe},
  };
  const auto family = kFamilies.find(Kernel{.name = request.kernel}.family());
  return family != kFamilies.end() ? family->second(request) : std::nullopt;
}

}  // namespace ingot::spirv
